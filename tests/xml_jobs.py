"""Runs a job's format without a model. A translation needs review if it says BAD, or is missing."""

from pathlib import Path

from joint_qe.documents.own_wording import marked_note
from joint_qe.documents.reading import Reading
from joint_qe.documents.registry import FORMATS, format_of, read_examples
from joint_qe.records import Estimate, Finding

CASES = Path(__file__).parent / "cases"
MESSAGE = '<b> & "ß→中" ]]> --'
NOTE = marked_note(f"review, score 10: number: {MESSAGE}")


def says_bad(mt):
    return "BAD" in mt or not mt.strip()


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def rows(path, **reading):
    return [example.segment for example in read_examples(path, Reading(**reading))]


def texts(path, **reading):
    return [(row.id, row.src, row.mt) for row in rows(path, **reading)]


def _copy(how, path, doubts, reading):
    verdicts = {
        True: {"score": 10, "quality": 10, "decision": "review", "findings": [Finding("number", MESSAGE, 0, 0)]},
        False: {"score": 90, "quality": 90, "decision": "accept"},
    }
    estimates = [Estimate(src=row.src, mt=row.mt, **verdicts[bool(doubts(row.mt))]) for row in rows(path, **reading)]
    return getattr(FORMATS[format_of(path, "")], how)(str(path), Reading(is_silent=True, **reading), estimates)


def annotated(path, doubts=says_bad, **reading):
    return _copy("annotate", path, doubts, reading)


def filtered(path, doubts=says_bad, **reading):
    return _copy("thin_out", path, doubts, reading)


def everything(_):
    return True


def nothing(_):
    return False
