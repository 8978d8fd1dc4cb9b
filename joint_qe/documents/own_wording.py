"""Telling what we wrote, which a later run may replace, from what a person has typed or added to.

Most of our remarks end in fixed words, so a grammar knows them. Any other gets a short checksum.
The grammar cannot see a change that we might have written ourselves, such as another score.
"""

import hashlib
import re

from joint_qe.heads import SEVERITIES

_FLAG = "empty|copy|loop|truncated|unknown_tokens"
_LOW_SCORE = r"under the threshold of -?[\d.]+(?:e[+-]\d+)?|the calibration accepts no score"
_NUMBER = r"\d(?:[\d.,:'’٫٬ ]*\d)?"
_TOKEN = r"(?:<[^<>]*>|\{\{?[^{}]*\}\}?|\S+)"
_TERM = r"(?:(?! should be | must stay )[^:()])+"
_WORD = r"\w+(?:[-'’]\w+)*"
_LOST_OR_ADDED = "is missing from the translation|is not in the source"
_SIGN = "has lost its minus sign|has a minus sign that the source lacks"
_FINDINGS = {
    "number": rf"{_NUMBER} (?:is missing from the translation|{_SIGN}|differs from the source's {_NUMBER})",
    "address": rf"\S+ (?:{_LOST_OR_ADDED})",
    "tag": rf"{_TOKEN} (?:{_LOST_OR_ADDED}|is out of order)",
    "placeholder": rf"{_TOKEN} (?:{_LOST_OR_ADDED}|has moved, and needs a number such as %1\$s)",
    # A translation of several words cannot be told from one word and a reply.
    "glossary": rf"{_TERM} (?:must stay untranslated|should be {_WORD})",
    "untranslated": "the translation is (?:missing|still the source)",
    "language": rf"the translation reads as [\w ]+, not {_WORD}",
    "loop": "[^:]+ repeats itself",
    "inconsistent": r"#\S+ translates this source in another way",
}
_FINDING = re.compile("|".join(f"{rule}: {message}" for rule, message in _FINDINGS.items()))
_ERROR_OR_FLAG = re.compile(rf"(?:minor|major|critical)(?: omission)?: (?:(?!%\)).)*\(\d+%\)|{_FLAG}|{_LOW_SCORE}")
_NOTE = re.compile(
    r"(?:segment [^:]+: |msgstr\[\d+\]: )?(?:review, )?score -?\d+(?:\.\d+)?"
    r"(?:: (?P<remarks>.+?))?(?: \(at [\d:.]+: [^()]*\))?"
)
_LONGEST = 20_000
"""Characters. The checksum knows a longer text, which would make the grammar slow."""

_DECISION = re.compile("accept|review")
_SCORE = re.compile(r"-?\d+(?:\.\d+)?(?:e[+-]\d+)?")
_RULE_ID = re.compile("[a-z]+(?:[-_][a-z]+)*")
_REASON = re.compile("|".join([_FLAG, "review", "low_score", "duplicate", *_FINDINGS]))


def checksum(text: str, length: int = 4) -> str:
    """A file may change spaces and drop control characters, so neither counts."""
    seen = "".join(letter for letter in text if letter.isprintable() and letter != " ")
    return hashlib.sha256(seen.encode()).hexdigest()[:length]


def _with_checksum(text: str) -> str:
    return f"{text} [{checksum(text)}]"


def _has_checksum(text: str) -> bool:
    return text == _with_checksum(text.rpartition(" [")[0])


def _reads_as_remarks(text: str) -> bool:
    items = text.split("; ")
    return len(text) < _LONGEST and all(_FINDING.fullmatch(item) or _ERROR_OR_FLAG.fullmatch(item) for item in items)


def _reads_as_note(text: str) -> bool:
    found = _NOTE.fullmatch(text) if len(text) < _LONGEST else None
    return bool(found and (not found["remarks"] or _reads_as_remarks(found["remarks"])))


def marked_note(text: str) -> str:
    """The note, in a form that `is_our_note` knows."""
    return text if _reads_as_note(text) else _with_checksum(text)


def is_our_note(text: str) -> bool:
    text = " ".join(text.split())  # a tool may have wrapped it
    return _reads_as_note(text) or _has_checksum(text)


def marked_remarks(text: str) -> str:
    """The findings, in a form that `is_our_value` knows."""
    return text if not text or _reads_as_remarks(text) else _with_checksum(text)


def is_our_value(name: str, text: str) -> bool:
    """Whether we may have written this cell or property. `name` is such as `score`."""
    if name in ("findings", "doubtful"):
        return text in ("", "skipped") or _reads_as_remarks(text) or _has_checksum(text)
    pattern = {"score": _SCORE, "decision": _DECISION, "reason": _REASON}.get(name)
    return not text or bool(pattern and pattern.fullmatch(text))


def is_rule_error(remark: str) -> bool:
    """A warning's remark begins with two words, and a model's error with its severity."""
    opening, colon, _ = remark.partition(": ")
    return bool(colon and _RULE_ID.fullmatch(opening)) and opening not in SEVERITIES


def is_overruled(decision: str, findings: str) -> bool:
    """We never accept an error that a rule has found, so a person did."""
    return decision == "accept" and any(map(is_rule_error, findings.split("; ")))
