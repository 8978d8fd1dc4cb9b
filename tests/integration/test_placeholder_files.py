"""Placeholders and plurals in PO and XLIFF files, which say their syntax and their forms."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from joint_qe.documents.opening import open_document
from joint_qe.rules.checker import Checker

CASES = Path(__file__).parent.parent / "cases" / "rules"
EXPECTED = {case["args"][1]: case["expect"] for case in json.loads((CASES / "cases.json").read_text(encoding="utf-8"))}
OURS = ("placeholder", "plural")
ARABIC = "nplurals=6; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5;"
GERMAN = "nplurals=2; plural=n != 1;"
needs_msgfmt = pytest.mark.skipif(not shutil.which("msgfmt"), reason="msgfmt is the oracle")


def checked(path):
    checker = Checker(compares_rows=True)
    return [(unit, checker.findings(unit)) for unit in open_document(path).units()]


def errors(path):
    return [[own.rule for own in findings if own.is_error and own.rule in OURS] for _, findings in checked(path)]


def po(tmp_path, plural_forms, entries):
    header = f"Content-Type: text/plain; charset=UTF-8\\nLanguage: de\\n{plural_forms and 'Plural-Forms: '}"
    (tmp_path / "in.po").write_text(f'msgid ""\nmsgstr "{header}{plural_forms}\\n"\n\n{entries}\n', encoding="utf-8")
    return tmp_path / "in.po"


def plural(flags, singular, general, *forms):
    lines = [f"#, {flags}", f'msgid "{singular}"', f'msgid_plural "{general}"']
    return "\n".join([*lines, *(f'msgstr[{form}] "{text}"' for form, text in enumerate(forms))])


def xliff(tmp_path, attributes, body, language="ru"):
    file = f'<file {attributes} source-language="en" target-language="{language}"><body>{body}</body></file>'
    (tmp_path / "in.xlf").write_text(f'<xliff version="1.2">{file}</xliff>', encoding="utf-8")
    return tmp_path / "in.xlf"


def unit(name, src, mt, more=""):
    return f'<trans-unit id="{name}" {more}><source>{src}</source><target>{mt}</target></trans-unit>'


def msgfmt_says(path):
    command = ["msgfmt", "-c", "-o", "-", str(path)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", env=os.environ | {"LC_ALL": "C"})


@pytest.mark.parametrize(
    "name",
    [
        *("apple_variable.xliff", "colon_name.po", "icu_branches.xlf", "percent_first.xlf", "percent_name.xlf"),
        *("pipe_plurals.xlf", "plural_loses_placeholder.po", "printf_before_letters.po", "printf_position.po"),
        *("qt_argument_before_stop.po", "xliff_plural_forms.xliff"),
    ],
)
def test_a_reported_kind_of_fault(name):
    assert [[own.rule for own in findings] for _, findings in checked(CASES / name)] == EXPECTED[name]["findings"]


def test_a_key_in_place_of_a_source_shows_no_placeholders():
    assert errors(CASES / "keys_as_source.xlf") == [[], []]


def test_every_faulty_entry_is_found():
    assert [bool(own) for own in errors(CASES / "placeholders.po")] == [True] * 4 + [False] + [True] * 3


@needs_msgfmt
@pytest.mark.parametrize("name", ["plural_ru.po", "formats_de.po"])
def test_we_reject_the_entries_that_msgfmt_does(name):
    rows = checked(CASES / name)
    lines = re.findall(r"\.po:(\d+): .*format", msgfmt_says(CASES / name).stderr)
    theirs = {max(own.line for own, _ in rows if own.line <= int(line)) for line in lines}
    assert {own.line for own, findings in rows if any(each.rule in OURS for each in findings)} == theirs != set()


@pytest.mark.parametrize(
    ("plural_forms", "entry", "is_faulty"),
    [
        (ARABIC, plural("c-format", "%d file", "%d files", "a", "b", "c", "%d", "%d", "%d"), False),
        (ARABIC, plural("c-format", "%d file", "%d files", "a", "b", "c", "d", "%d", "%d"), True),
        (ARABIC, plural("c-format, range: 1..3", "%d file", "%d files", "a", "b", "c", "d", "e", "f"), False),
        (GERMAN, plural("c-format", "%d in %s", "%d in %s", "eine in %s", "%d in %s"), True),
        (GERMAN, plural("c-format", "%d in %s", "%d in %s", "eine in %2$s", "%d in %s"), True),
        (GERMAN, plural("python-format", "%d file", "%d files", "eine", "%d"), True),
        (GERMAN, plural("python-format", "%d file", "%d files", "eine%.0s", "%d"), False),
        (GERMAN, plural("python-format", "a file", "%(n)d files", "%(n)d Datei", "%(n)d"), False),
        (GERMAN, plural("python-brace-format", "{n} file", "{n} files", "eine", "viele"), True),
        (GERMAN, plural("qt-plural-format", "%n file", "%n files", "eine", "viele"), True),
        (GERMAN, plural("c-format", "%d file", "%d files", "%d", "%d", "%d"), True),
        ("nplurals=1; plural=0;", plural("c-format", "a file", "%d files", "eine"), True),
        ("nplurals=2; plural=n%3;", plural("c-format", "%d file", "%d files", "%d", "%d"), True),
        ("nplurals=2; plural=1/n;", plural("c-format", "%d file", "%d files", "%d", "%d"), True),
        ("nplurals=2; plural=n+;", plural("c-format", "%d file", "%d files", "%d", "%d"), True),
        ("", plural("c-format", "%d file", "%d files", "%d", "%d"), True),
        ("", '#, no-c-format\nmsgid "Use %s"\nmsgstr "Nutzen"', False),
        ("", '#, java-format\nmsgid "Open {0}"\nmsgstr "L\'objet {0}"', True),
        ("", '#, csharp-format\nmsgid "Open {0}"\nmsgstr "L\'objet {0}"', False),
        ("", '#, python-format, python-brace-format\nmsgid "%s {a}"\nmsgstr "%s {b}"', True),
    ],
)
def test_a_po_file_is_judged_by_its_flags_and_its_own_plural_forms(tmp_path, plural_forms, entry, is_faulty):
    path = po(tmp_path, plural_forms, entry)
    assert any(errors(path)) == is_faulty
    assert not shutil.which("msgfmt") or bool(msgfmt_says(path).returncode) == is_faulty


def test_each_form_has_the_source_for_its_numbers(tmp_path):
    path = po(tmp_path, ARABIC, plural("c-format", "a file", "%d files", "a", "b", "c", "%d", "%d", "%d"))
    assert [own.segment.src for own, _ in checked(path)] == ["%d files", "a file", *["%d files"] * 4]
    assert not any(own.rule == "inconsistent" for _, findings in checked(path) for own in findings)


def test_an_entrys_comment_has_no_places_and_can_turn_a_rule_off(tmp_path):
    comments = '# qe-ignore: placeholder\n#. A button\n#: a.c:1\n#, c-format\n#| msgid "Old"\n'
    [(own, findings)] = checked(po(tmp_path, "", comments + 'msgid "Open %s"\nmsgstr "Öffnen"'))
    assert (own.constraints.comment, findings) == ("qe-ignore: placeholder\nA button\nc-format", [])


@pytest.mark.parametrize(
    ("attributes", "more", "is_faulty"),
    [
        ('datatype="javapropertyresourcebundle"', "", True),
        ('original="app/messages.properties"', "", True),
        ('original="messages.po"', 'weblate-flags="java-format"', True),
        ('datatype="resx"', "", False),
        ('datatype="plaintext"', "", False),
    ],
)
def test_xliff_names_its_syntax(tmp_path, attributes, more, is_faulty):
    assert any(errors(xliff(tmp_path, attributes, unit(1, "Open {0}", "L'objet {0}", more), "fr"))) == is_faulty


@pytest.mark.parametrize("name", ["/a:dict/n:dict/{}:dict/:string", "a|==|plural.{}", "a[{}]", "a_{}"])
@pytest.mark.parametrize(("language", "first"), [("de", []), ("ru", ["placeholder"])])
def test_xliff_units_named_for_their_categories(tmp_path, name, language, first):
    body = unit(name.format("one"), "%d ticket", "x") + unit(name.format("other"), "%d tickets", "y")
    assert errors(xliff(tmp_path, "", body, language)) == [first, ["placeholder"]]


def test_numbered_steps_are_no_plural(tmp_path):
    body = unit("step_one", "Open %d", "x") + unit("step_two", "Close", "y")
    assert errors(xliff(tmp_path, "", body, "de")) == [["placeholder"], []]


@pytest.mark.parametrize(("language", "first"), [("cs", []), ("ru", ["placeholder"])])
def test_xliff_groups_of_gettext_plurals(tmp_path, language, first):
    forms = unit("1[0]", "A file", "x") + unit("1[1]", "%d files", "%d y") + unit("1[2]", "%d files", "%d z")
    path = xliff(tmp_path, "", f'<group restype="x-gettext-plurals">{forms}</group>', language)
    assert errors(path) == [first, [], []]
    assert not any(own.rule == "inconsistent" for _, findings in checked(path) for own in findings)


@pytest.mark.parametrize(("language", "first"), [("de", []), ("pl", ["plural"])])
def test_the_plural_module_of_xliff_2(tmp_path, language, first):
    segment = '<segment pgs:case="{}"><source>{{n}} files</source><target>{}</target></segment>'.format
    body = f'<unit id="a" pgs:switch="plural:n">{segment(1, "x")}{segment("other", "{n} y")}</unit>'
    root = f'version="2.2" xmlns:pgs="urn:oasis:names:tc:xliff:pgs:1.0" srcLang="en" trgLang="{language}"'
    (tmp_path / "in.xlf").write_text(f'<xliff {root}><file id="f">{body}</file></xliff>', encoding="utf-8")
    assert errors(tmp_path / "in.xlf") == [first, []]
