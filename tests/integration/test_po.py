"""PO files are read as msgfmt reads them, and a copy compiles to the same catalogue."""

import gettext
import io
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from joint_qe import JointQeError
from joint_qe.documents.bilingual import po
from joint_qe.documents.reading import Reading

from verdicts import CASES, annotated, segments_of

OUR_LINE = re.compile(rb"^# joint-qe: .*\n", re.MULTILINE)


def header(*fields, charset="UTF-8"):
    lines = [f"Content-Type: text/plain; charset={charset}", *fields]
    return 'msgid ""\nmsgstr ""\n' + "".join(f'"{line}\\n"\n' for line in lines) + "\n"


def compiled(content):
    if not shutil.which("msgfmt"):
        pytest.skip("msgfmt is not installed; it comes with gettext")
    return subprocess.run(["msgfmt", "-o", "-", "-"], input=content, capture_output=True, check=True).stdout


def catalogue(content):
    return gettext.GNUTranslations(io.BytesIO(compiled(content)))


def pairs_of(path, **reading):
    return [(segment.src, segment.mt) for segment in segments_of(path, **reading)]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "in.po").write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize("name", ["fuzzy.po", "round2-cleared.po", "nospace.po", "oneline.po"])
def test_an_entry_that_is_sent_to_review_stays_in_the_build(name):
    copy = annotated(CASES / name)
    assert copy.count(b"# joint-qe: ") == copy.count(b"score 50: number: wrong") == len(segments_of(CASES / name))
    assert compiled(copy) == compiled((CASES / name).read_bytes())


def test_only_reopen_takes_a_doubtful_entry_out_of_the_build(cli, files, lenient):
    trial = "Your trial ends in 14 days."
    for flags, expected in ([], "Ihre Testphase endet in 41 Tagen."), (["--reopen"], trial):
        assert cli("score", "-i", CASES / "round2.po", "-o", "out.po", *flags)[0] == 0
        built = catalogue(Path("out.po").read_bytes())
        assert (built.gettext(trial), built.gettext("Settings")) == (expected, "Einstellungen")


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        ("", "NOTE#, fuzzy\n"),
        ("# mine\n#: a.c:1\n", "# mine\nNOTE#: a.c:1\n#, fuzzy\n"),
        ("#, c-format\n#, no-wrap\n", "NOTE#, c-format\n#, fuzzy, no-wrap\n"),
        ("#, fuzzy\n#, c-format\n", "NOTE#, fuzzy\n#, fuzzy, c-format\n"),
        ("#, c-format\n#, fuzzy\n", "NOTE#, c-format\n#, fuzzy\n"),
        ("#, not-fuzzy\n", "NOTE#, fuzzy, not-fuzzy\n"),
        ('#| msgid "old"\n', 'NOTE#, fuzzy\n#| msgid "old"\n'),
        ('#, fuzzy\n#~ msgid "b"\n#~ msgstr "c"\n', '#, fuzzy\n#~ msgid "b"\n#~ msgstr "c"\nNOTE#, fuzzy\n'),
    ],
)
def test_reopening_sets_the_flag_where_msgfmt_heeds_it(saved, above, expected):
    entry = 'msgid "one"\nmsgstr "eins"\n'
    copy = annotated(saved(header() + above + entry), reopens=True)
    assert OUR_LINE.sub(b"NOTE", copy).decode() == header() + expected + entry
    assert catalogue(copy).gettext("one") == "one"
    assert annotated(saved(copy), reopens=True) == copy


def test_keywords_need_neither_spaces_nor_lines_of_their_own(saved):
    assert pairs_of(CASES / "nospace.po") == [("Size 25", "Mass 52")]
    assert pairs_of(CASES / "oneline.po") == [("Size 25", "Mass 52"), ("a b", "c d")]
    original = (header() + 'domain "x" msgid "a" msgstr "b" msgid "c" msgid_plural "cs" msgstr [ 0 ] "d"').encode()
    assert pairs_of(saved(original)) == [("a", "b"), ("c", "d")]
    copy = annotated(saved(original))
    assert (len(OUR_LINE.findall(copy)), compiled(copy)) == (2, compiled(original))
    assert annotated(saved(copy)) == copy


@pytest.mark.parametrize(
    ("charset", "written", "meant"),
    [
        ("UTF-8", r"K\303\244se \xc3\xa4 \1011", "Käse ä A1"),
        ("UTF-8", r'K\303" "\244se', "Käse"),
        ("ISO-8859-1", r"K\344se é", "Käse é"),
        ("UTF-8", r"\"a\"\t\\n\n\a", '"a"\t\\n\n\a'),
        ("UTF-8", "a\\\nb\u2028c\x85d", "ab\u2028c\x85d"),
        ("Shift_JIS", "表示ソ", "表示ソ"),
        ("KOI8-R", "Сыр", "Сыр"),
    ],
)
def test_a_string_means_what_it_compiles_to(saved, charset, written, meant):
    content = f'{header(charset=charset)}msgid "cheese"\nmsgstr "{written}"\n'.encode(charset)
    assert pairs_of(saved(content)) == [("cheese", meant)]
    assert catalogue(content).gettext("cheese") == meant


def test_obsolete_entries_are_counted_in_ids_and_not_scored(saved):
    content = header() + '#~ msgid "a"\n#~ msgid_plural "as"\n#~ msgstr[0] "b"\n\nmsgid "one"\nmsgstr "eins"\n'
    assert [(segment.id, segment.mt) for segment in segments_of(saved(content))] == [("2", "eins")]


def test_an_empty_translation_and_a_missing_form_get_notes(cli, files, shipped):
    entries = 'msgid "Print"\nmsgstr ""\n\nmsgid "a file"\nmsgid_plural "files"\nmsgstr[0] "файл"\nmsgstr[1] ""\n'
    Path("in.po").write_text(header("Plural-Forms: nplurals=3; plural=n%3;") + entries, "utf-8")
    assert cli("score", "-i", "in.po", "-o", "out.po")[0] == 0
    copy = Path("out.po").read_text("utf-8")
    assert re.search(r'# joint-qe: review.*untranslated.*\nmsgid "Print"', copy)
    assert re.findall(r"# joint-qe: msgstr\[(\d)\]: review.*untranslated", copy) == ["1", "2"]


def test_a_note_goes_once_its_entry_is_accepted_and_a_reply_stays(saved):
    reply = "# joint-qe: a false alarm, says Ann\n"
    original = (CASES / "round2-cleared.po").read_text().replace("#, max", reply + "#, max")
    copy = annotated(saved(original), lambda _: None).decode()
    assert copy == re.sub(r"# joint-qe: review.*\n", "", original)
    assert reply in copy


def test_a_character_that_the_charset_lacks_is_escaped_in_the_note(saved):
    original = (header(charset="ISO-8859-1") + 'msgid "cheese"\nmsgstr "Käse"\n').encode("latin-1")
    copy = annotated(saved(original), lambda _: "Käse is not Ж")
    assert "Käse is not \\u0416 [4099]\n".encode("latin-1") in copy
    assert OUR_LINE.sub(b"", copy) == original


def test_a_character_with_two_codes_keeps_the_one_that_it_had(saved):
    code = b"\xfa\x5c"
    assert code.decode("cp932").encode("cp932") != code
    original = header(charset="CP932").encode() + b'msgid "a"\nmsgstr "%s"\n\nmsgid "b"\nmsgstr "c"\n' % code
    assert OUR_LINE.sub(b"", annotated(saved(original))) == original


@pytest.mark.parametrize(
    ("encoding", "flag"), [("utf-8", "utf-8-sig"), ("utf-16-be", "utf-16"), ("utf-16-le", "utf-16")]
)
def test_a_byte_order_mark_stays_first(saved, encoding, flag):
    entry = 'msgid "cheese"\r\nmsgstr "Käse"'
    copy = annotated(saved(f"\ufeff{entry}".encode(encoding)), encoding=flag)
    assert copy.decode(encoding) == f"\ufeff# joint-qe: review, score 50: number: wrong [7907]\r\n{entry}"


def test_reading_needs_no_temporary_file(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    assert pairs_of(CASES / "fuzzy.po") == [("Undo", "Rückgängig")]


@pytest.mark.parametrize(
    ("fields", "asked", "expected"),
    [
        (["Language: fr"], None, "en-fr"),
        (["Language: fr"], "de-fr", "de-fr"),
        (["Language: fr", "X-Source-Language: de_DE"], None, "de_DE-fr"),
        (["Language: pt-BR"], "en-pt", "en-pt_BR"),
        (["Language: zh"], "en-zh_Hant", "en-zh_Hant"),
        (["Language: sr@latin"], "en-sr", "en-sr_Latn"),
        (["Language: sr_RS.UTF-8@latin"], None, "en-sr_Latn_RS"),
        (["Language: ca@valencia"], None, "en-ca"),
        (["Language: German"], None, "en-de"),
        (["X-Language: de_DE"], None, "en-de_DE"),
        (["Language: "], None, None),
        (["Language: "], "en-de", "en-de"),
        (["Language: LANGUAGE"], "en-de", "en-de"),
        (["Language: ll_CC", "X-Source-Language: C"], "fr-de", "fr-de"),
    ],
)
def test_the_flag_fills_in_what_the_header_leaves_unsaid(saved, fields, asked, expected):
    assert segments_of(saved(header(*fields) + 'msgid "a"\nmsgstr "b"\n'), lang=asked)[0].lang == expected


@pytest.mark.parametrize(
    ("fields", "asked", "stated"),
    [
        (["Language: fr"], "en-de", "en-fr"),
        (["Language: fr", "X-Source-Language: en"], "de-fr", "en-fr"),
        (["Language: sr@latin"], "en-sr_Cyrl", "en-sr_Latn"),
        (["Language: zh_TW"], "en-zh_CN", "en-zh_TW"),
    ],
)
def test_a_flag_that_contradicts_the_header_is_refused(saved, fields, asked, stated):
    with pytest.raises(JointQeError, match=f"it is {stated}, and --lang says {asked}"):
        segments_of(saved(header(*fields) + 'msgid "a"\nmsgstr "b"\n'), lang=asked)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (header() + 'msgid "a"\n\nmsgid "b"\nmsgstr "c"\n', "line 7: msgstr should come here"),
        (header() + 'msgid "a"\n', "line 5: msgstr should come here"),
        (header() + 'msgid "a"\nmsgid_plural "b"\nmsgstr[1] "c"\n', r"line 7: msgstr\[0\] should come here"),
        (header() + 'msgid "a"\nmsgstr "b "c" d"\n', "line 6: this is no comment or quoted string"),
        (header() + 'msgid "a"\nmsgstr "C:\\Users"\n', "line 6: gettext has no escape"),
        (header() + 'msgid "a"\nmsgstr "\\344"\n', "line 6: its escapes are not utf-8"),
        (header(charset="ISO-8859-1") + 'msgid "a"\nmsgstr "ä"\n', "line 6: this is UTF-8 text.*charset"),
        ("", "line 1: the file is empty"),
        (header(charset="Klingon"), "'Klingon' is not an encoding"),
        (header().encode("utf-16"), "line 1: this is not UTF-8 text.*--encoding"),
        (header().encode("utf-16-le"), "line 1: this is not UTF-8 text.*--encoding"),
        ('# a comment\rmsgid "a"\rmsgstr "b"\r', "line 1: it has CR line ends"),
    ],
    ids=lambda value: ascii(value)[-25:],
)
def test_a_fault_is_named_with_its_line(saved, content, message):
    with pytest.raises(JointQeError, match=message):
        segments_of(saved(content))


def test_filter_leaves_the_neighbours_of_a_rejected_entry_whole(saved):
    obsolete = '#~ msgid "old"\n#~ msgstr "alt"\n'
    path = saved(
        f'{header()}msgid "a" msgstr "b" msgid "c" msgstr "bad"\n{obsolete}#, fuzzy\nmsgid "e"\nmsgstr "bad"\n'
    )
    document = po.Catalogue(path, Reading())
    assert (
        document.without({unit.key for unit in document.units() if unit.segment.mt == "bad"}).decode()
        == f'{header()}msgid "a" msgstr "b" {obsolete}'
    )


STRINGS = st.lists(
    st.sampled_from(["a", "ä", " ", "#", "%d", r"\"", r"\\", r"\t", r"\101", "msgid", '"\n"']), max_size=4
)
COMMENTS = st.sampled_from(
    ["# mine", "#. for ä", "#: a.c:1", "#, fuzzy", "#, no-wrap", "#", '#~ msgid "old{}"\n#~ msgstr "alt"', ""]
)


@st.composite
def catalogues(draw):
    """The file, and each translation's source."""
    charset = draw(st.sampled_from(["UTF-8", "ISO-8859-1"]))
    text, sources = header("Plural-Forms: nplurals=2; plural=n != 1;", charset=charset), []
    for number in range(draw(st.integers(1, 4))):
        text += "".join(line.format(number) + "\n" for line in draw(st.lists(COMMENTS, max_size=3, unique=True)))
        text += draw(st.sampled_from(["", '#| msgid "before"\n']))
        is_plural = draw(st.booleans())
        parts = [("msgctxt", "menu")] * draw(st.booleans()) + [("msgid", f"word {number}")]
        parts += [("msgid_plural", f"word {number}")] * is_plural
        for keyword in ["msgstr[0]", "msgstr[1]"] if is_plural else ["msgstr"]:
            parts.append((keyword, "".join(draw(STRINGS))))
            sources.append(f"word {number}")
        gap, end = draw(st.sampled_from(["", " ", "\n"])), draw(st.sampled_from([" ", "\n", "\n  "]))
        text += end.join(f'{keyword}{gap}"{string}"' for keyword, string in parts) + "\n"
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))).encode(charset), sources


@settings(max_examples=60)
@given(catalogues(), st.text('aЖ\\\n\r\0"#', min_size=1, max_size=4))
def test_a_copy_is_the_original_with_comments_and_compiles_to_the_same(tmp_path_factory, drawn, message):
    (original, sources), path = drawn, tmp_path_factory.getbasetemp() / "property.po"
    path.write_bytes(original)
    pairs, copy = pairs_of(path), annotated(path, lambda _: message)
    assert [src for src, _ in pairs] == sources
    assert OUR_LINE.subn(b"", copy) == (original, len(sources))
    assert compiled(copy) == compiled(original)
    path.write_bytes(copy)
    assert (pairs_of(path), annotated(path, lambda _: message)) == (pairs, copy)
    assert annotated(path, lambda _: None) == original


@pytest.mark.parametrize("message", ["5 is missing from the translation", "Ж ends in \\"])
def test_a_reply_on_the_line_of_our_note_stays_and_ours_goes_beside_it(saved, message):
    original = (header(charset="ISO-8859-1") + 'msgid "5 cats"\nmsgstr "Katzen"\n').encode()
    once = annotated(saved(original), lambda _: message)
    assert annotated(saved(once), lambda _: None) == original
    (ours,) = OUR_LINE.findall(once)
    answered = once.replace(ours, reply := ours[:-1] + b" Ann: fine\n")
    assert annotated(saved(answered), lambda _: None) == answered
    twice = annotated(saved(answered), lambda _: message)
    assert OUR_LINE.findall(twice) == [reply, ours]
    assert annotated(saved(twice), lambda _: message) == twice
