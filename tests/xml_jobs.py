"""Runs a job's format without a model. A translation needs review if it says BAD, or is missing."""

from pathlib import Path

from joint_qe.documents.opening import document_of
from joint_qe.documents.own_wording import marked_note
from joint_qe.documents.reading import Reading
from joint_qe.records import Estimate, Finding
from joint_qe.units import Verdict

from verdicts import copy_of

CASES = Path(__file__).parent / "cases"
MESSAGE = '<b> & "ß→中" ]]> --'
NOTE = marked_note(f"review, score 10: number: {MESSAGE}")


def says_bad(mt):
    return "BAD" in mt or not mt.strip()


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def rows(path, **reading):
    return [example.segment for example in document_of(path, Reading(**reading)).units()]


def texts(path, **reading):
    return [(row.id, row.src, row.mt) for row in rows(path, **reading)]


def annotated(path, doubts=says_bad, reopens=False, **reading):
    results = {
        True: {"score": 10, "quality": 10, "decision": "review", "findings": [Finding("number", MESSAGE, 0, 0)]},
        False: {"score": 90, "quality": 90, "decision": "accept"},
    }
    document = document_of(path, Reading(**reading))
    verdicts = [
        Verdict(unit, Estimate(src=unit.segment.src, mt=unit.segment.mt, **results[bool(doubts(unit.segment.mt))]))
        for unit in document.units()
    ]
    return copy_of(document, verdicts, reopens)


def filtered(path, doubts=says_bad, **reading):
    document = document_of(path, Reading(**reading))
    return document.without({unit.key for unit in document.units() if doubts(unit.segment.mt)})


def everything(_):
    return True


def nothing(_):
    return False
