"""Kinds of fault that users have reported of other tools' glossaries, subtitles and translation memories."""

import json
from pathlib import Path

import pytest

from joint_qe.documents.opening import document_of
from joint_qe.documents.reading import Reading
from joint_qe.rules.checker import Checker

CASES = Path(__file__).parents[1] / "cases" / "rules"
OURS = [
    case
    for case in json.loads((CASES / "cases.json").read_text())
    if "--glossary" in case["args"] or case["args"][1].endswith((".srt", ".vtt", ".tmx"))
]


@pytest.mark.parametrize("case", OURS, ids=lambda case: case["args"][1])
def test_each_case_has_its_rows_and_findings(case):
    paths = {flag: str(CASES / name) for flag, name in zip(case["args"][::2], case["args"][1::2], strict=True)}
    document = document_of(paths.get("-i") or paths["-t"], Reading(sources=paths.get("-s")))
    checker = Checker(paths.get("--glossary"), compares_rows=True)
    findings = [[finding.rule for finding in checker.findings(unit)] for unit in document.units()]
    assert findings == case["expect"].get("findings", [[]] * case["expect"].get("rows", 0))
