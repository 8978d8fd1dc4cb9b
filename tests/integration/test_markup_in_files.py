"""What the rules make of the tags, inline codes, limits and notes in a client's file."""

from pathlib import Path

import pytest

from joint_qe.documents.opening import document_of
from joint_qe.documents.own_wording import marked_note
from joint_qe.documents.reading import Reading
from joint_qe.rules.checker import Checker
from joint_qe.text.markup import Plain

CASES = Path(__file__).parents[1] / "cases" / "rules"
VERSION_1 = '<xliff version="1.2"><file source-language="en" target-language="de"><body>{}</body></file></xliff>'
VERSION_2 = (
    '<xliff version="2.0" srcLang="en" trgLang="de" xmlns:s="urn:oasis:names:tc:xliff:sizerestriction:2.0">'
    '<file id="f">{}</file></xliff>'
)
ERROR, WARNING = [("tag", "error")], [("tag", "warning")]
FIXED = '<ph id="1" canReorder="firstNo"/>', '<ph id="2" canReorder="no"/>', '<ph id="3"/>'


def units_of(path):
    return list(document_of(path, Reading(is_silent=True)).units())


def found_in(units, glossary=None):
    checker = Checker(glossary, compares_rows=True)
    return [sorted({(found.rule, found.severity) for found in checker.findings(unit)}) for unit in units]


def rules_in(name, glossary=None):
    return [[rule for rule, _ in found] for found in found_in(units_of(CASES / name), glossary)]


@pytest.fixture
def read(tmp_path):
    def read(template, body):
        (path := tmp_path / "job.xlf").write_text(template.format(body), encoding="utf-8")
        return units_of(path)

    return read


def unit_1(src, mt, attributes="", more=""):
    return f'<trans-unit id="u" {attributes}><source>{src}</source><target>{mt}</target>{more}</trans-unit>'


def unit_2(*pairs, attributes="", before=""):
    segments = "".join(f"<segment><source>{src}</source><target>{mt}</target></segment>" for src, mt in pairs)
    return f'<unit id="u" {attributes}>{before}{segments}</unit>'


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("angle_text.po", [[], []]),
        ("angular.xlf", [[], []]),
        ("context_ignored.tmx", [[], []]),
        ("phrase_tags.mxliff", [["tag"], ["tag"], []]),
        ("v2.xlf", [[], [], ["number"], [], [], [], [], ["number"]]),
    ],
)
def test_a_reported_case_gives_its_findings(name, expected):
    assert rules_in(name) == expected


def test_a_changed_link_is_an_error():
    assert [ERROR[0] in found for found in found_in(units_of(CASES / "link_attribute.po"))] == [True, True]


def test_the_items_of_a_list_are_apart():
    assert rules_in("block_tags_join_words.xlf", str(CASES / "block_tags_join_words.terms.csv")) == [["glossary"], []]


def test_the_everyday_slips_of_a_catalogue():
    found = found_in(units_of(CASES / "everyday.po"))
    warnings = ["space", "end-punctuation", "doubled-space", "doubled-word", "access-key", "bracket"]
    assert found[:7] == [[("line-break", "error")], *([(rule, "warning")] for rule in warnings)]
    assert found[9] == [("option", "warning")]


@pytest.mark.parametrize(
    ("src", "mt", "expected"),
    [
        ('<g id="1">big old</g> house', '<g id="1">groß</g> und <g id="1">alt</g>', []),
        ('<g id="1" clone="no">big old</g> house', '<g id="1">groß</g> und <g id="1">alt</g>', ERROR),
        ('<g id="1">big</g> house', '<bx id="1"/>großes<ex id="1"/> Haus', []),
        ('<x id="1"/>big house', "großes Haus", ERROR),
        ("big house", '<x id="1"/>großes Haus', ERROR),
        ('<ph id="1">a</ph>big house', '<ph id="1">a</ph>großes <ph id="1">a</ph>Haus', ERROR),
        ('<ph id="1">&lt;img src="a"&gt;</ph>house', '<ph id="1">&lt;img src="b"&gt;</ph>Haus', WARNING),
        ('<ph id="1">[<sub>cat</sub>]</ph>house', '<ph id="1">[<sub>Katze</sub>]</ph>Haus', []),
    ],
)
def test_the_codes_of_version_1(read, src, mt, expected):
    assert found_in(read(VERSION_1, unit_1(src, mt))) == [expected]


@pytest.mark.parametrize(
    ("src", "mt", "expected"),
    [
        ('<ph id="1" canDelete="yes"/>', "", []),
        ('<ph id="1"/>', "", WARNING),
        ('<ph id="1" canDelete="no"/>', "", ERROR),
        ('<ph id="1" disp="{{ name }}"/>', "", ERROR),
        ('<sc id="1" canDelete="yes"/>a<ec startRef="1"/>', "a", []),
        ('<sc id="1" canDelete="yes"/>a<ec startRef="1"/>', '<sc id="1"/>a', ERROR),
        ('<ph id="1"/>', '<ph id="1"/><ph id="2" copyOf="1"/>', []),
        ('<ph id="1" canCopy="no"/>', '<ph id="1"/><ph id="2" copyOf="1"/>', ERROR),
        ('<ph id="1"/>', '<ph id="1"/><ph id="1"/>', ERROR),
        ("", '<pc id="1" type="fmt" subType="xlf:b">a</pc>', []),
        ("", '<ph id="1"/>', WARNING),
        ("".join(FIXED), FIXED[2] + FIXED[0] + FIXED[1], []),
        ("".join(FIXED), FIXED[1] + FIXED[0] + FIXED[2], ERROR),
        (f'<pc id="1" canReorder="firstNo">a{FIXED[1]}</pc>', f'<pc id="1">a</pc>{FIXED[1]}', ERROR),
        ('<pc id="1">a</pc><pc id="2">b</pc>', '<sc id="1"/>a<pc id="2">b<ec startRef="1"/>c</pc>', ERROR),
        (
            '<sc id="1"/>a<ec startRef="1"/><pc id="2">b</pc>',
            '<sc id="1"/>a<pc id="2">b<ec startRef="1"/>c</pc>',
            [],
        ),
        (
            '<sc id="1" canOverlap="no"/>a<ec startRef="1"/><pc id="2">b</pc>',
            '<sc id="1"/>a<pc id="2">b<ec startRef="1"/>c</pc>',
            ERROR,
        ),
    ],
)
def test_the_codes_of_version_2(read, src, mt, expected):
    assert found_in(read(VERSION_2, unit_2((f"The {src}house", f"Das {mt}Haus")))) == [expected]


def test_a_code_may_move_to_another_segment_but_its_other_end_does_not_excuse_it(read):
    start, end = '<sc id="1" canDelete="no"/>', '<ec startRef="1"/>'
    moved = unit_2((f"{start}The house", "Das Haus"), (f"The car{end}", f"Das {start}Auto{end}"))
    lost = unit_2((f"{start}The house", "Das Haus"), (f"The car{end}", f"Das Auto{end}"))
    assert [found_in(read(VERSION_2, body)) for body in (moved, lost)] == [[[], []], [ERROR, []]]


@pytest.mark.parametrize(
    ("template", "body"),
    [
        (VERSION_1, unit_1('a<bpt id="1">&lt;li&gt;</bpt>b<ept id="1">&lt;/li&gt;</ept>c<g id="2">d</g>', "e")),
        (VERSION_1, unit_1('a<g id="1" ctype="x-td">b</g>c<g id="2" ctype="bold">d</g>', "e")),
        (
            VERSION_2,
            unit_2(
                ('a<pc id="1" dataRefStart="d">b</pc>c<pc id="2">d</pc>', "e"),
                before='<originalData><data id="d">&lt;h2&gt;</data></originalData>',
            ),
        ),
    ],
)
def test_a_code_that_stands_for_a_block_parts_words(read, template, body):
    assert Plain.of(read(template, body)[0].segment.src).text == "a b cd"


@pytest.mark.parametrize(
    ("template", "body", "is_breached"),
    [
        (VERSION_1, unit_1("Size", "Größe", 'maxwidth="5" size-unit="char"'), False),
        (VERSION_1, unit_1("Size", "Größe", 'maxwidth="4" size-unit="char"'), True),
        (VERSION_1, f'<group maxwidth="4">{unit_1("Size", "Größe")}</group>', True),
        (VERSION_1, unit_1("Size", "Größe", 'maxwidth="4" size-unit="cm"'), False),
        (VERSION_1, unit_1("Size", "Größe", 'minwidth="40"'), False),
        (VERSION_1, unit_1("Size", "Größe", 'maxbytes="6"'), True),
        (VERSION_1, unit_1("Size", "Größe", 'mq:maxlengthchars="-1" maxwidth="wide"'), False),
        (VERSION_1, unit_1("Size", "Größe", 'mq:maxlengthchars="4"'), True),
        (VERSION_1, unit_1("Size", "\n    Größe\n  ", 'maxwidth="5"'), False),
        (VERSION_2, unit_2(("Size", "Größe"), attributes='s:sizeRestriction="5"'), False),
        (VERSION_2, unit_2(("Size", "Größe"), attributes='s:sizeRestriction="6,*"'), True),
        (VERSION_2, unit_2(("Size", "Größe"), ("Car", "Auto"), attributes='s:sizeRestriction="9"'), False),
        (VERSION_2, unit_2(("Size", "Größe"), ("Car", "Auto"), attributes='s:sizeRestriction="8"'), True),
        (
            VERSION_2,
            '<s:profiles storageProfile="xliff:utf16"/>'
            + unit_2(("Size", "Größe"), attributes='s:storageRestriction="9"'),
            True,
        ),
        (
            VERSION_2,
            '<s:profiles generalProfile="acme:px"/>' + unit_2(("Size", "Größe"), attributes='s:sizeRestriction="4"'),
            False,
        ),
    ],
)
def test_a_length_limit(read, template, body, is_breached):
    assert found_in(read(template, body))[0] == [("length", "error")] * is_breached


def test_line_breaks_count_only_where_the_file_preserves_them(read):
    bodies = [unit_1("The\n  house", "Das Haus", attributes) for attributes in ("", 'xml:space="preserve"')]
    assert [found_in(read(VERSION_1, body)) for body in bodies] == [[[]], [[("line-break", "warning")]]]


def test_the_comment_has_every_note_but_ours(read):
    ours = marked_note("review, score 10")
    notes_1 = f'<note>A verb</note><note from="joint-qe">{ours}</note><note from="joint-qe">{ours} No!</note>'
    notes_2 = f'<notes><note category="joint-qe">{ours}</note><note>qe-ignore: space</note></notes>'
    assert read(VERSION_1, unit_1("Size", "Größe", more=notes_1))[0].constraints.comment == f"A verb\n{ours} No!"
    (unit,) = read(VERSION_2, unit_2(("Size ", "Größe"), before=notes_2))
    assert (unit.constraints.comment, found_in([unit])) == ("qe-ignore: space", [[]])
