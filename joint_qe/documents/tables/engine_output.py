"""Translations with their log-probabilities, as engines print them: one for each line of the source file."""

import codecs
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from joint_qe.documents.rows import number
from joint_qe.documents.tables.json_text import json_object
from joint_qe.errors import JointQeError, located
from joint_qe.files.inputs import read_lines, shown
from joint_qe.text.words import join_subwords

Translation = dict[str, Any]
"""A row's `mt`, `tokens` and `logprobs`."""

_WORD_SCORES = " ||| WordScores="


def _by_line(parse: Callable[[str], Any], path: str | Path, encoding: str) -> Iterator[Any]:
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        with located(f"{shown(path)}, line {line_number}"):
            parsed = parse(line)
        yield parsed


def _marian(line: str) -> Translation:
    text, found, scores = f" {line}".rpartition(_WORD_SCORES)
    if not found or "|||" in scores:
        raise JointQeError(
            "this is not a translation with word scores; run marian-decoder --word-scores, without --n-best"
        )
    text = re.sub(r" \|\|\| [\d\s,.e-]*$", "", text).strip()  # an alignment
    logprobs, tokens = [number("a word score", value) for value in scores.split()], text.split()
    # Without --no-spm-decode the subwords are gone. The sentence's features stand, and words get none.
    known = tokens if len(tokens) + 1 == len(logprobs) else [""] * (len(logprobs) - 1)
    return {"mt": join_subwords(text), "tokens": known, "logprobs": logprobs}


def _ctranslate2(line: str) -> Translation:
    if line.lstrip().startswith("{"):
        result = json_object(line)
        tokens, logprobs = result.get("tokens"), result.get("log_probs")
    elif line.count(" ||| ") >= 2:
        text, _, scores = line.partition(" ||| ")[2].rpartition(" ||| ")
        tokens, logprobs = text.split(" "), scores.split()
    else:
        tokens = logprobs = None
    if not (isinstance(tokens, list) and isinstance(logprobs, list)):
        raise JointQeError(
            "this is not a result of CTranslate2's scoring; give what score_file writes with with_tokens_score, "
            "or a JSON object with the tokens and log_probs of each result of score_batch"
        )
    tokens = [str(token) for token in (tokens[:-1] if tokens[-1:] == ["</s>"] else tokens)]
    return {"mt": join_subwords(" ".join(tokens)), "tokens": tokens, "logprobs": logprobs}


def _openai(path: str | Path, encoding: str) -> Iterator[Translation]:
    """A batch's results may come in any order, so they are held, and sorted by the number in their `custom_id`."""
    batch: dict[int, Translation] = {}
    for line_number, (place, translation) in enumerate(_by_line(_openai_line, path, encoding), 1):
        if place is None and not batch:
            yield translation
        elif place is None or place in batch:
            raise JointQeError(f"{shown(path)}, line {line_number}: give each request a custom_id with its own number")
        else:
            batch[place] = translation
    for place in range(min(batch, default=0), min(batch, default=0) + len(batch)):
        if place not in batch:
            raise JointQeError(f"{shown(path)} has no result for request {place}; number them as the source's lines")
        yield batch[place]


def _openai_line(line: str) -> tuple[int | None, Translation]:
    record, place = json_object(line), None
    if "custom_id" in record:
        if not (digits := re.findall(r"\d+", str(record["custom_id"]))):
            raise JointQeError("its custom_id has no number; end it in the source's line number, as in line-7")
        place = int(digits[-1])
    try:
        (choice, *_) = (record if place is None else record["response"]["body"])["choices"]
        if "message" in choice:
            text, entries = choice["message"]["content"], choice["logprobs"]["content"]
        else:
            pairs = zip(choice["logprobs"]["tokens"], choice["logprobs"]["token_logprobs"], strict=True)
            text, entries = choice["text"], [{"token": token, "logprob": value} for token, value in pairs]
        return place, _answer(text.strip(), entries)
    except JointQeError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError):
        raise JointQeError(
            "this is not a completion with log-probabilities; ask for logprobs, and send any failed request again"
        ) from None


def _answer(text: str, entries: list[Mapping[str, Any]]) -> Translation:
    """The tokens of the text alone. A server may also list reasoning before it, and an end token after it."""
    pieces = [bytes(entry["bytes"]) if entry.get("bytes") else entry["token"].encode() for entry in entries]
    ends, logprobs = list(accumulate(map(len, pieces))), [entry["logprob"] for entry in entries]
    has_end = bool(pieces and re.fullmatch(rb"\s*<[^<>]+>", pieces[-1])) and not text.encode().endswith(pieces[-1])
    start = b"".join(pieces[: len(pieces) - has_end]).rfind(text.encode())
    if start < 0:  # without `bytes`, a token that splits a character is lost. The words are then matched loosely.
        count = len(pieces) - has_end
        return {"mt": text, "tokens": [piece.decode(errors="ignore") for piece in pieces[:count]], "logprobs": logprobs}
    stop = start + len(text.encode())
    kept = [n for n, end in enumerate(ends) if end > start and end - len(pieces[n]) < stop]
    decoder, tokens = codecs.getincrementaldecoder("utf-8")("ignore"), []
    for place in kept:
        token = decoder.decode(pieces[place])
        tokens.append("" if decoder.getstate()[0] and not token.strip() else token)  # it begins the next character
    return {"mt": text, "tokens": tokens, "logprobs": [logprobs[place] for place in kept] + logprobs[-1:] * has_end}


ENGINE_FORMATS: dict[str, Callable[[str | Path, str], Iterator[Translation]]] = {
    "openai": _openai,
    "marian": partial(_by_line, _marian),
    "ctranslate2": partial(_by_line, _ctranslate2),
}
