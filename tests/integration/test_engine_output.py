"""Log-probabilities as engines print them."""

import json
import math

import pytest

import tiny

# The character takes three bytes, and no token holds them all.
PIECES = [(b"die", -0.5), (b" \xe7", -1.0), (b"\x8c", -2.0), (b"\xab", -0.25), (b"!", -0.125)]


def completion(text="die 猫!", pieces=PIECES):
    content = [{"token": p.decode(errors="replace"), "bytes": list(p), "logprob": value} for p, value in pieces]
    return {"choices": [{"message": {"role": "assistant", "content": text}, "logprobs": {"content": content}}]}


def in_batch(number, body):
    return {"custom_id": f"job2-line-{number}", "response": {"status_code": 200, "body": body}, "error": None}


@pytest.fixture
def score(cli, files):
    def rows(kind, *lines, sources=None):
        (files / "src").write_text("the cat\n" * (sources or len(lines)))
        (files / "out").write_text(
            "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
        )
        status, printed, error = cli(
            "score", "-s", "src", "-t", "out", "--mt-format", kind, "--model", "untrained", "--format", "jsonl"
        )
        return error if status else [json.loads(line) for line in printed.splitlines()]

    return rows


def words(row):
    return {word["text"]: round(math.log(word["confidence"]), 4) for word in row["mt_words"] if "confidence" in word}


def test_tokens_that_split_a_character_land_on_its_word(score):
    thinking, end = [(b"<think>", -9.0), (b"die", -9.0), (b"</think>\n", -9.0)], [(b"<|im_end|>", -2.125)]
    plain, served = score("openai", completion(), completion("die 猫!\n", thinking + PIECES + end))
    assert words(plain) == words(served) == {"die": -0.5, "猫": -3.25, "!": -0.125}
    assert [(row["mt"], row["score"]) for row in (plain, served)] == [
        ("die 猫!", pytest.approx(-0.775)),
        ("die 猫!", -1),
    ]


def test_a_batch_is_put_in_the_order_of_its_numbers_and_old_completions_are_read(score):
    old = {"choices": [{"text": " Hund", "logprobs": {"tokens": [" Hu", "nd"], "token_logprobs": [-1, -2]}}]}
    rows = score("openai", in_batch(10, old), in_batch(9, completion()))
    assert [row["mt"] for row in rows] == ["die 猫!", "Hund"]
    assert words(rows[1]) == {"Hund": -3}


@pytest.mark.parametrize(
    ("kind", "line", "expected"),
    [
        ("marian", "▁die ▁Kat ze ||| WordScores= -0.50000 -1.00000 -2.00000 -0.50000", {"die": -0.5, "Katze": -3}),
        ("marian", "die Kat@@ ze ||| 0-0 1-1 ||| WordScores= -0.5 -1 -2 -0.5", {"die": -0.5, "Katze": -3}),
        ("marian", "die Katze ||| WordScores= -0.5 -1 -2 -0.5", {}),
        ("ctranslate2", "-1.000000 ||| ▁die ▁Kat ze </s> ||| -0.5 -1.0 -2.0 -0.5", {"die": -0.5, "Katze": -3}),
        (
            "ctranslate2",
            {"tokens": ["die", "Kat@@", "ze", "</s>"], "log_probs": [-0.5, -1, -2, -0.5]},
            {"die": -0.5, "Katze": -3},
        ),
    ],
)
def test_marian_and_ctranslate2(score, kind, line, expected):
    (row,) = score(kind, line)
    assert (row["mt"], row["score"], words(row)) == ("die Katze", -1, expected)


@pytest.mark.parametrize(
    ("kind", "lines", "message"),
    [
        (
            "openai",
            [completion(), {"choices": [{"message": {"content": "a"}, "logprobs": None}]}],
            "line 2: this is not a completion",
        ),
        ("openai", [{"custom_id": "1", "response": None, "error": {}}], "send any failed request again"),
        ("openai", [in_batch(1, completion()), in_batch(3, completion())], "no result for request 2"),
        ("openai", [in_batch(1, completion())] * 2, "line 2: give each request a custom_id"),
        ("marian", ["0 ||| a ||| WordScores= -1 -1 ||| F0= -2 ||| -2"], "without --n-best"),
        ("marian", ["a"], "out, line 1: this is not a translation with word scores"),
        ("ctranslate2", ["-1 ||| a </s>"], "with_tokens_score"),
    ],
)
def test_other_content_is_refused_with_its_line_and_the_fix(score, kind, lines, message):
    assert message in score(kind, *lines)


def test_output_of_another_length_than_the_source_is_refused(score):
    assert "src has 2 lines and out has 1" in score("openai", completion(), sources=len(tiny.PAIRS[:2]))
