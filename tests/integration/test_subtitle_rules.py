"""Line length and reading speed, from the files' own cues."""

import pytest

from joint_qe.documents.opening import document_of
from joint_qe.documents.reading import Reading
from joint_qe.rules.checker import Checker


@pytest.fixture
def found(tmp_path):
    """Each side is the texts of its cues, which follow each other and last `seconds`."""

    def found(sources, targets, seconds=7, lang=None, rules=("subtitle-line", "reading-speed", "inconsistent")):
        for name, texts in (("a.srt", sources), ("b.srt", targets)):
            cues = (f"0:00:{n * seconds} --> 0:00:{(n + 1) * seconds}\n{text}\n\n" for n, text in enumerate(texts))
            (tmp_path / name).write_text("".join(cues))
        checker = Checker(lang=lang, compares_rows=True)
        units = document_of(tmp_path / "b.srt", Reading(sources=str(tmp_path / "a.srt"))).units()
        findings = [each for unit in units for each in checker.findings(unit) if each.rule in rules]
        assert {each.severity for each in findings} <= {"warning"}
        return [
            (each.text, each.message.partition(" is a " if " is a " in each.message else " needs ")[2])
            for each in findings
        ]

    return found


@pytest.mark.parametrize(
    ("letter", "limit"), [("a", 42), ("e\u0301", 42), ("กี", 42), ("字", 16), ("한", 16), ("の", 13)]
)
def test_each_script_has_its_longest_line(found, letter, limit):
    assert found(["Yes."], [f"<i>{letter * limit}</i>"]) == []
    over = letter * (limit + 1)
    assert found(["Yes."], [over]) == [(over, f"line of {limit + 1} characters, and the limit is {limit}")]


def test_a_narrow_character_is_half_a_wide_one(found):
    assert found(["Yes."], ["字" * 14 + "USB2"]) == []
    assert found(["Yes."], ["字" * 15 + "USB"]) == [("字" * 15 + "USB", "line of 16.5 characters, and the limit is 16")]


@pytest.mark.parametrize("line_break", ["\n", "<br>", "\\N"])
def test_a_finding_is_on_its_own_line_of_a_sentence_in_two_cues(found, line_break):
    findings = found(["If you", "can."], ["Wenn", f"du{line_break}{'b' * 43}"])
    assert findings == [("b" * 43, "line of 43 characters, and the limit is 42")]


def test_a_third_line_is_one_too_many_unless_the_source_has_it(found):
    assert found(["a\nb."], ["c\nd\ne."]) == [("c d e.", "cue of 3 lines, and the limit is 2")]
    assert found(["a\nb\nc."], ["c\nd\ne."]) == []


@pytest.mark.parametrize(
    ("letter", "lang", "limit"),
    [("a", None, 17), ("a", "de-en", 20), ("字", None, 9), ("字", "en-ja", 4), ("の", None, 4), ("한", None, 12)],
)
def test_each_script_has_its_reading_speed(found, letter, lang, limit):
    line = letter * limit
    assert found(["Yes."], [f"{line}\n{line}"], seconds=2, lang=lang) == []
    assert found(["Yes."], [f"{line}\n{line}{letter}"], seconds=2, lang=lang) == [
        (f"{line} {line}{letter}", f"{limit + 0.5} characters a second, and the limit is {limit}")
    ]


def test_a_source_that_is_as_far_over_excuses_its_translation(found):
    assert found(["a" * 63], ["b" * 63], seconds=2) == found(["a" * 63], ["字" * 24], seconds=2) == []
    assert len(found(["a" * 63], ["b" * 64], seconds=2)) == 2


def test_a_line_of_dialogue_may_be_translated_in_two_ways(found):
    assert found(["Thank you.", "Thank you."], ["Danke dir.", "Danke Ihnen."]) == []
