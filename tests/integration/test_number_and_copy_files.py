"""Files with changed numbers, copies and untranslated entries."""

from pathlib import Path

import pytest

from joint_qe.documents.opening import open_document
from joint_qe.rules.checker import Checker

CASES = Path(__file__).parent.parent / "cases" / "rules"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("numbers-and-copies.xlf", [["number"]] * 5 + [["untranslated"]] * 4),
        ("numbers_other_writing.xlf", [[], []]),
        ("keys_as_source.xlf", [[], []]),
        ("untranslated.po", [["untranslated"], ["untranslated"], [], ["untranslated"]]),
    ],
)
def test_each_unit_has_its_findings(name, expected):
    checker = Checker(compares_rows=True)
    found = [checker.findings(unit) for unit in open_document(CASES / name).units()]
    assert [[finding.rule for finding in findings] for findings in found] == expected
    assert all(finding.is_error for findings in found for finding in findings)
