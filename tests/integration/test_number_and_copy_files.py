"""Files with changed numbers, copies and untranslated entries."""

from pathlib import Path

import pytest

from joint_qe import Segment, Unit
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


def test_a_plural_form_may_write_its_own_count_and_no_other_number(tmp_path):
    header = "Content-Type: text/plain; charset=UTF-8\\nLanguage: de\\nPlural-Forms: nplurals=2; plural=n>1;\\n"
    entry = 'msgid "1 day of 30"\nmsgid_plural "Days of 30"\nmsgstr[0] "0 Tage von 30"\nmsgstr[1] "Tage von 31"'
    (tmp_path / "in.po").write_text(f'msgid ""\nmsgstr "{header}"\n\n{entry}\n')
    found = [Checker().findings(unit) for unit in open_document(tmp_path / "in.po").units()]
    assert [[own.text for own in findings if own.rule == "number"] for findings in found] == [[], ["31"]]


@pytest.mark.parametrize(
    ("lang", "src", "mt", "rules"),
    [
        ("en-nl", "Save Changes", "Save Changes", ["untranslated"]),
        ("en-nl", "Tom Lord", "Tom Lord", []),
        ("en-pl", "Shop by {brand}", "{brand}", []),
        ("en-hi", "Auto-retrieve", "स्वतः पुनर्प्राप्ति", []),
    ],
)
def test_names_bare_labels_and_learned_words_pass(lang, src, mt, rules):
    assert [finding.rule for finding in Checker().findings(Unit(Segment(src, mt, lang=lang)))] == rules
