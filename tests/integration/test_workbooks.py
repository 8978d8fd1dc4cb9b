"""Workbooks are read as Excel shows them, and come back with all that they held."""

import io
import re
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table
from python_calamine import CalamineWorkbook

from joint_qe import Estimate, JointQeError, Verdict
from joint_qe.documents.bilingual.xlsx_package import Package
from joint_qe.documents.bilingual.xlsx_sheet import SheetReader
from joint_qe.documents.opening import document_of
from joint_qe.documents.reading import Reading

from verdicts import copy_of

CASES = Path(__file__).parents[1] / "cases"
OURS = ["qe_score", "qe_decision", "qe_findings", "qe_translation"]
ROWS = [["source", "target"], ["The door", "Die Tür"], ["The cat", "Die Katze"]]
PAIRS = [tuple(row) for row in ROWS[1:]]
SHEET, BOOK, YELLOW = "xl/worksheets/sheet1.xml", "xl/workbook.xml", PatternFill("solid", "FFFF00")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(rows=ROWS, change=None, name="in.xlsx"):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if change:
        change(book.active)
    book.save(name)
    return name


def rewritten(path, change, name="changed.xlsx"):
    """`change` gets the text of each part by its name."""
    with zipfile.ZipFile(path) as old:
        parts = {part: old.read(part).decode() for part in old.namelist()}
    change(parts)
    with zipfile.ZipFile(name, "w") as new:
        for part, text in parts.items():
            new.writestr(part, text)
    return name


def pairs(path, **reading):
    return [(row.segment.src, row.segment.mt) for row in document_of(path, Reading(**reading)).units()]


def checked(path, score=50, name="out.xlsx", **reading):
    document = document_of(path, Reading(**reading))
    verdicts = [
        Verdict(unit, Estimate(src=unit.segment.src, mt=unit.segment.mt, score=score, decision="review"))
        for unit in document.units()
    ]
    Path(name).write_bytes(copy_of(document, verdicts))
    return name


def values(path):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python(skip_empty_area=False)


def cells(sheet):
    return {place: (cell.value, cell.data_type, cell.style_id) for place, cell in sheet._cells.items()}


def hidden_columns(sheet):
    ranges = (each for each in sheet.column_dimensions.values() if each.hidden)
    return {column for each in ranges for column in range(each.min, each.max + 1)}


def first_of_ours(before, after):
    """Checks too that nothing was lost, and that our columns can be seen."""
    old, new = (openpyxl.load_workbook(path).active for path in (before, after))
    added = {place: cell for place, cell in cells(new).items() if place not in cells(old)}
    kept = cells(new)
    for place, (value, *rest) in cells(old).items():
        assert kept[place] == (value, *rest) or vars(kept[place][0]) == vars(value)  # an array formula
    assert set(new.merged_cells.ranges) == set(old.merged_cells.ranges)
    columns = sorted({column for _, column in added})
    assert [new.cell(min(added)[0], column).value for column in columns] == OURS
    assert hidden_columns(new) == hidden_columns(old) - set(columns)
    return get_column_letter(columns[0])


@pytest.mark.parametrize(
    ("name", "first"),
    [("formula-column", "D"), ("merged-target", "E"), ("hidden_columns", "C"), ("de-first", "C")],
)
def test_results_go_in_visible_columns_beyond_every_cell_formula_and_merge(name, first):
    assert first_of_ours(CASES / f"{name}.xlsx", checked(CASES / f"{name}.xlsx")) == first


def validated(sheet):
    sheet.add_data_validation(DataValidation(type="list", formula1='"yes,no"', sqref="F2:F9"))


@pytest.mark.parametrize(
    ("change", "first"),
    [
        (lambda sheet: sheet.column_dimensions.group("C", "F", hidden=True), "G"),
        (lambda sheet: sheet.add_table(Table(displayName="T", ref="D8:F9")), "G"),
        (lambda sheet: sheet.__setitem__("C2", ArrayFormula("C2:F2", "=A2:B2")), "G"),
        (lambda sheet: sheet.__setitem__("C2", '=COUNTA(D2:F2)&"Z9"&Other!Y9&LOG10(2)'), "G"),
        (lambda sheet: setattr(sheet["F2"], "comment", Comment("Ask the client", "PM")), "G"),
        (lambda sheet: setattr(sheet["F2"], "fill", YELLOW), "G"),
        (lambda sheet: setattr(sheet["ZZ2"], "fill", YELLOW), "C"),
        (lambda sheet: sheet.__setitem__("AZ90", 0), "BA"),
        (lambda sheet: sheet.add_chart(BarChart(), "D1"), "M"),
        (lambda sheet: sheet.add_chart(BarChart(), "D9"), "C"),
        (validated, "G"),
    ],
)
@pytest.mark.filterwarnings("ignore:File may not be readable")
def test_results_go_beyond_whatever_else_the_user_has(change, first):
    assert first_of_ours(saved(change=change), checked("in.xlsx")) == first


def test_a_full_sheet_is_refused():
    with pytest.raises(JointQeError, match=r"row 1: .* no room"):
        checked(saved(change=lambda sheet: sheet.__setitem__("XFC2", "mine")))


def test_a_far_cell_is_not_padded_up_to():
    package = Package(CASES / "wide-1000.xlsx", 10**9)
    assert sum(map(len, SheetReader(package).read(package.tabs()[0]).rows.values())) == 2002
    assert values(checked(CASES / "wide-1000.xlsx"))[1000] == ["a", "b", 50, "review", "", "b"]


def without_checksums(book):
    book = re.sub('<definedName name="joint_qe_[0-9a-f]+" hidden="1">1</definedName>', "", book)
    return re.sub("<definedNames ?(/|></definedNames)>", "", book)


def edited(path, change):
    book = openpyxl.load_workbook(path)
    change(book.active)
    book.save("edited.xlsx")
    return "edited.xlsx"


def test_a_second_run_replaces_only_its_own_cells():
    def review(sheet):
        sheet.insert_cols(6)
        sheet["F1"], sheet["F2"], sheet["I1"], sheet["I2"] = "between", "x", "qe_reviewer", "Ana"
        sheet["A3"] = sheet["B3"] = None
        sheet["D5"] = "=AVERAGE(D2:D3)"

    once = checked(saved([["source", "target", "qe_score"], [*ROWS[1], 4], [*ROWS[2], 5]]))
    twice = checked(edited(once, review), score=70, name="twice.xlsx")
    assert values(twice)[:3] == [
        ["source", "target", "qe_score", "qe_score_2", "qe_decision", "between", *OURS[2:], "qe_reviewer"],
        [*ROWS[1], 4, 70, "review", "x", "", "Die Tür", "Ana"],
        ["", "", 5, *[""] * 6],
    ]
    assert openpyxl.load_workbook(twice).active["D5"].value == "=AVERAGE(D2:D3)"


@pytest.mark.parametrize("typed", ["fine, says Ana", '=IF(C2>40,"accept","review")'])
def test_a_column_of_ours_that_the_user_took_over_is_theirs(typed):
    twice = checked(edited(checked(saved()), lambda sheet: sheet.__setitem__("D2", typed)), name="twice.xlsx")
    sheet = openpyxl.load_workbook(checked(twice, score=70, name="thrice.xlsx")).active
    assert [cell.value for cell in sheet[1]] == [*ROWS[0], *OURS, "qe_decision_2"]
    assert [sheet[place].value for place in ("C2", "D2", "G2")] == [70, typed, "review"]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_left_alone_and_counted(state, caplog):
    path = rewritten(
        CASES / "hidden-sheet.xlsx",
        lambda parts: parts.update({"xl/workbook.xml": parts["xl/workbook.xml"].replace("veryHidden", state)}),
    )
    assert [src for src, _ in pairs(path)] == ["Your trial ends in 14 days.", "Open the door."]
    assert "left alone: 1 hidden sheet" in caplog.text
    old, new = zipfile.ZipFile(path), zipfile.ZipFile(checked(path))
    assert [part for part in old.namelist() if old.read(part) != new.read(part)] == [SHEET, BOOK]


def test_lang_chooses_the_source_and_must_agree_with_the_headers():
    path = CASES / "de-first.xlsx"
    assert pairs(path, lang="en-de")[0][0].startswith("Please close")
    assert pairs(path)[0][0].startswith("Bitte")
    with pytest.raises(JointQeError, match="the columns are 'de', 'en', and --lang says en-fr"):
        pairs(path, lang="en-fr")
    with pytest.raises(JointQeError, match="--lang says en-de"):
        pairs(path, lang="en-de", columns={"src": "de", "mt": "en"})


@pytest.mark.parametrize(
    ("lang", "header"), [("zh_Hant", "zh-TW"), ("zh_Hans", "zh-CN"), ("pt_PT", "pt-PT"), ("pt_BR", "pt-BR")]
)
def test_script_and_region_choose_among_columns(lang, header, caplog):
    headers = ["zh-CN", "zh-TW", "en", "pt-BR", "pt-PT"]
    path = saved([headers, [f"Text for {each}" for each in headers]])
    assert pairs(path, lang=f"en-{lang}") == [("Text for en", f"Text for {header}")]


def test_another_script_is_refused_and_another_region_is_named(caplog):
    with pytest.raises(JointQeError, match="--lang says en-zh_Hant"):
        pairs(saved([["en", "zh-CN"], ROWS[1]]), lang="en-zh_Hant")
    pairs(saved([["en", "pt-PT"], ROWS[1]]), lang="en-pt_BR")
    assert "no column is named pt_BR, so 'pt-PT' is read for it" in caplog.text


@pytest.mark.parametrize("header", [["source", "target"], ["en", "de"]])
def test_a_title_that_names_the_languages_is_no_header(header):
    assert pairs(saved([["From", "English", "Into", "German"], header, *ROWS[1:]])) == PAIRS


def test_strict_ooxml_is_read_and_stays_strict():
    def strict(parts):
        for name, text in parts.items():
            old = r"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
            parts[name] = re.sub(old, r"http://purl.oclc.org/ooxml/\1/", text)

    path = rewritten(saved(), strict)
    assert pairs(path) == PAIRS
    assert values(checked(path))[0] == [*ROWS[0], *OURS]
    assert b"schemas.openxmlformats.org" not in zipfile.ZipFile("out.xlsx").read(SHEET)


def test_cells_without_numbers_and_with_phonetic_guides():
    def terse(parts):
        guide = '<r><t>Die T</t></r><r><t>_x00FC_r</t></r><rPh sb="0" eb="1"><t>とびら</t></rPh>'
        parts[SHEET] = re.sub(r' r="\w+"', "", re.sub("<t>Die T[^<]*</t>", guide, parts[SHEET]))

    path = rewritten(saved(), terse)
    assert "とびら" in zipfile.ZipFile(path).read(SHEET).decode()
    assert pairs(path) == PAIRS
    assert values(checked(path))[1] == [*ROWS[1], 50, "review", "", "Die Tür"]


def test_numbers_and_dates_are_read_as_text():
    rows = [ROWS[0], [date(2024, 3, 1), "1. März 2024"], [0.1 + 0.2, "0,3"], [True, "wahr"]]
    assert [src for src, _ in pairs(saved(rows))] == ["2024-03-01", "0.3", "TRUE"]


def test_an_empty_target_gets_its_results():
    assert values(checked(saved([*ROWS, ["The dog"]])))[3] == ["The dog", "", 50, "review", "", ""]


def test_a_merge_is_no_missing_text(caplog):
    def merge(sheet):
        for area in ("A2:XFD2", "B3:B4"):
            sheet.merged_cells.add(area)

    path = saved([ROWS[0], ["Chapter one"], ["Close", "Zu"], ["Shut"]], merge)
    assert pairs(path) == [("Close", "Zu"), ("Shut", "Zu")]
    assert "1 merged across both columns" in caplog.text
    assert [row[2] for row in values(checked(path))] == ["qe_score", "", 50, 50]


@pytest.mark.parametrize("stored", ["", "<v></v>", "<v>0</v>"])
def test_a_formula_without_its_value_is_refused(stored):
    def store(value, kind=""):
        def change(parts):
            cell = f'<c r="B4"{kind}><f>B3</f>{value}</c>'
            parts[SHEET] = re.sub('<c r="B4".*?</c>', cell, parts[SHEET])

        return rewritten(saved([*ROWS, ["A cat", "=B3"]]), change)

    with pytest.raises(JointQeError, match="row 4: the formula in B4 has no saved value; open"):
        pairs(store(stored))
    assert pairs(store(stored), skips_errors=True) == PAIRS
    assert pairs(store("<v>Die Katze</v>", ' t="str"'))[2] == ("A cat", "Die Katze")


def test_a_long_translation_fits_its_cell():
    (_, row) = values(checked(saved([ROWS[0], ["Faces", "😀" * 20_000]])))
    assert row[5] == "😀" * 16_383


def test_a_damaged_workbook_is_named():
    with pytest.raises(JointQeError, match=r"changed\.xlsx is damaged"):
        pairs(rewritten(saved(), lambda parts: parts.pop(SHEET)))


TEXTS = st.text("aü東😀 \n<&\"'=_", min_size=1, max_size=6).map("w{}".format)
OTHERS = st.none() | TEXTS | st.integers(0, 99) | st.sampled_from(["=1+1", '=IF(A2="","","")', "qe_score", "=H2"])


@settings(max_examples=25)
@given(
    st.lists(st.tuples(TEXTS, st.none() | TEXTS, st.lists(OTHERS, max_size=4)), min_size=1, max_size=4),
    st.booleans(),
    st.sampled_from(["A9:B9", "C8:H9"]),
    st.sampled_from([("C", "D"), ("G", "K"), ("J", "XFD")]),
)
def test_but_for_our_columns_a_workbook_holds_all_that_it_held(tmp_path_factory, rows, has_title, merge, hidden):
    def change(sheet):
        sheet.merge_cells(merge)
        sheet.column_dimensions[hidden[0]].hidden = True
        sheet.column_dimensions[hidden[0]].min, sheet.column_dimensions[hidden[0]].max = (
            openpyxl.utils.column_index_from_string(letters) for letters in hidden
        )

    before, once, twice = (tmp_path_factory.getbasetemp() / f"{name}.xlsx" for name in ("before", "once", "twice"))
    saved([*[["Job 7"]] * has_title, ROWS[0], *([src, mt, *rest] for src, mt, rest in rows)], change, before)
    assert pairs(before) == [(src, mt or "") for src, mt, _ in rows]
    first_of_ours(before, checked(before, name=once))
    assert checked(once, name=twice).read_bytes() == once.read_bytes()
    old, new = (zipfile.ZipFile(io.BytesIO(path.read_bytes())) for path in (before, once))
    assert without_checksums(new.read(BOOK).decode()) == without_checksums(old.read(BOOK).decode())
    assert [part for part in new.namelist() if old.read(part) != new.read(part)] == [SHEET, BOOK]


def as_first_release(path):
    return rewritten(path, lambda parts: parts.update({BOOK: without_checksums(parts[BOOK])}))


@pytest.mark.parametrize("saved_by", [str, as_first_release])
@pytest.mark.parametrize(
    ("place", "typed", "added"), [("E2", "Anna: keep it", "findings"), ("F2", "Die Tür!", "translation")]
)
def test_a_comment_or_a_correction_in_our_columns_stays(saved_by, place, typed, added):
    path = edited(saved_by(checked(saved())), lambda sheet: sheet.__setitem__(place, typed))
    sheet = openpyxl.load_workbook(twice := checked(path, score=70, name="twice.xlsx")).active
    assert [cell.value for cell in sheet[1]] == [*ROWS[0], *OURS, f"qe_{added}_2"]
    assert (sheet[place].value, sheet["C2"].value) == (typed, 70)
    assert Path(checked(twice, score=70, name="thrice.xlsx")).read_bytes() == Path(twice).read_bytes()


@pytest.mark.parametrize(("place", "typed"), [("C2", 90), ("D2", "accept")])
def test_a_persons_verdict_stays_though_we_might_have_written_it(place, typed):
    twice = checked(edited(checked(saved()), lambda sheet: sheet.__setitem__(place, typed)), name="twice.xlsx")
    assert openpyxl.load_workbook(twice).active[place].value == typed


def test_a_mended_and_sorted_workbook_gains_no_columns_and_keeps_its_names():
    def name(sheet):
        sheet.parent.defined_names["mine"] = DefinedName("mine", attr_text="Sheet!$A$1")

    def mend(sheet):
        sheet["B2"] = "Das Tor"
        sheet.move_range("A2:F2", rows=2)

    twice = checked(edited(checked(saved(change=name), score=12.3456), mend), score=70, name="twice.xlsx")
    assert values(twice)[3] == ["The door", "Das Tor", 70, "review", "", "Das Tor"]
    names = openpyxl.load_workbook(twice).defined_names
    assert (names["mine"].attr_text, len(names)) == ("Sheet!$A$1", 5)


@pytest.mark.parametrize(
    ("headers", "lang", "expected"),
    [
        (["Source", "German", "French"], "en-de", ("Source", "German")),
        (["French", "German", "Source text"], "en-fr", ("Source text", "French")),
        (["de-DE", "Source"], None, ("Source", "de-DE")),
        (["Source", "de-DE"], "en-de", ("Source", "de-DE")),
        (["Target", "English"], None, ("English", "Target")),
        (["English", "French", "Target"], "fr-de", ("French", "Target")),
        (["Target (German)", "English"], None, ("English", "Target (German)")),
        (["Source file", "English", "German"], None, ("English", "German")),
    ],
)
def test_a_header_that_states_its_side_is_that_side(headers, lang, expected):
    path = saved([headers, [f"Words under {each}" for each in headers]])
    assert pairs(path, lang=lang) == [tuple(f"Words under {each}" for each in expected)]


@pytest.mark.parametrize(
    ("headers", "reading", "fix"),
    [
        (["Source", "German", "French"], {}, "choose one, as in --lang en-de"),
        (["Source", "German", "French"], {"lang": "de-it"}, "mend --lang"),
        (["Source", "German", "French"], {"lang": "en-de", "columns": {"mt": "French"}}, "--lang says en-de"),
        (["English", "Target"], {"lang": "de-en"}, "mend --lang"),
        (["English", "German", "Target"], {"lang": "en-de"}, "give --column"),
    ],
)
def test_headers_that_leave_a_doubt_are_refused(headers, reading, fix):
    with pytest.raises(JointQeError, match=fix):
        pairs(saved([headers, ["Some words"] * len(headers)]), **reading)


def test_a_title_that_lists_the_sides_is_no_header():
    assert pairs(saved([["Source", "English"], ["Target", "German"], ["en", "de"], *ROWS[1:]])) == PAIRS
