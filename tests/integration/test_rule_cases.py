"""The inputs that other tools' users have reported, through the command line and with every rule on."""

import json
from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "cases/rules"


@pytest.fixture
def rules_found(cli, lenient, monkeypatch):
    def run(*args):
        monkeypatch.chdir(CASES)
        status, output, error = cli("score", *args, "--format", "jsonl")
        assert status == 0, error
        rows = [json.loads(line) for line in output.splitlines()]
        for row in rows:
            has_error = any(finding["severity"] == "error" for finding in row["findings"])
            assert (row["decision"] == "review") == (has_error or bool(set(row["flags"]) - {"copy"}))
        return [sorted({finding["rule"] for finding in row["findings"]}) for row in rows]

    return run


@pytest.mark.parametrize("case", json.loads((CASES / "cases.json").read_text()), ids=lambda case: case["args"][1])
def test_a_case_gives_its_result(rules_found, case):
    found, expected = rules_found(*case["args"]), case["expect"]
    if isinstance(expected, str):  # its sources are keys
        assert not any("placeholder" in rules for rules in found)
    elif "findings_any" in expected:
        assert all(set(rules) & set(either) for rules, either in zip(found, expected["findings_any"], strict=True))
    elif "findings" in expected:
        assert found == expected["findings"]
    else:
        assert len(found) == expected["rows"]


def test_every_entry_is_faulty(rules_found):
    assert all(rules_found("-i", "numbers-and-copies.xlf"))
    forms = rules_found("-i", "placeholders.po")
    assert forms.pop(4) == []  # the singular of an entry whose plural is faulty
    assert all("placeholder" in rules for rules in forms)


@pytest.mark.parametrize("name", ["false-alarms.jsonl", "angular.xlf"])
def test_no_row_is_faulty(rules_found, name):
    assert set(map(len, rules_found("-i", name))) == {0}


def test_a_rule_is_turned_off_for_a_run(cli, rules_found):
    assert rules_found("-i", "numbers-and-copies.xlf", "--ignore-rules", "tag, number")[:5] == [[]] * 5
    assert "cannot be 'numbers'; choose from" in cli("score", "-i", "angular.xlf", "--ignore-rules", "numbers")[2]
