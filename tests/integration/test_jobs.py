"""A client's files, in and out. Each is built from its format's specification, and read back by another library."""

import gzip
import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pysubs2
import pytest
from lxml import etree
from openpyxl.chart import BarChart, Reference
from python_calamine import CalamineWorkbook
from translate.storage import pypo, tmx, xliff

from joint_qe import JointQeError, Scorer
from joint_qe.documents.opening import document_of
from joint_qe.documents.reading import Reading

import tiny
from tiny import read_jsonl

XLIFF_1 = """<?xml version='1.0' encoding="utf-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:sdl="s" xmlns:mq="m">
 <file original='a' source-language="en-US" target-language="de" datatype="html"><body><group><group>
  <trans-unit id="1">
   <source>the <g id="1">dog</g> &amp; <ph id="2">&lt;img&gt;</ph></source>
   <target state='translated'>die <g id="1">Hund</g> &#38; <ph id="2">&lt;img&gt;</ph></target>
   <note>the client&apos;s</note>
   <alt-trans><source>a match</source><target>ein Treffer</target></alt-trans>
  </trans-unit></group></group>
  <trans-unit id="1">
   <source>31 cats. water. bread</source>
   <seg-source><mrk mtype="seg" mid="1">31 cats.</mrk> <mrk mtype="seg" mid="2">water.</mrk> <mrk mtype="seg" mid="3">bread</mrk></seg-source>
   <target><mrk mtype="seg" mid="2">Wasser.</mrk> <mrk mtype="seg" mid="1">13 Käse.</mrk> <mrk mtype="seg" mid="3">Brot</mrk></target>
   <sdl:seg-defs><sdl:seg id="3" locked="true"/></sdl:seg-defs>
  </trans-unit>
  <group translate="no"><trans-unit id="3"><source>a</source><target>b</target></trans-unit></group>
  <trans-unit id="4" mq:locked="locked"><source>a</source><target>b</target></trans-unit>
  <trans-unit id="5"><source>a</source><target/></trans-unit>
 </body></file>
</xliff>
"""  # noqa: E501
XLIFF_2 = """<?xml version="1.0" encoding="utf-8"?>
<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0" xmlns:mtc="m" version="2.0" srcLang="en-US" trgLang="de">
 <x:file id="f"><x:unit id="1">
  <mtc:matches><mtc:match ref="#1"><x:source>a match</x:source><x:target>ein Treffer</x:target></mtc:match></mtc:matches>
  <x:segment state="final"><x:source>the <x:pc id="1">dog</x:pc></x:source><x:target>die <x:pc id="1">Hund</x:pc></x:target></x:segment>
  <x:ignorable><x:source> </x:source></x:ignorable>
  <x:segment state="final"><x:source>31 cats.</x:source><x:target>13 Käse.</x:target></x:segment>
 </x:unit><x:unit id="2" translate="no"><x:segment><x:source>a</x:source><x:target>b</x:target></x:segment></x:unit>
 </x:file>
</x:xliff>
"""  # noqa: E501
TMX = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="EN-US" segtype="sentence"/><body>
 <tu>
  <tuv xml:lang="de"><seg>die <bpt i="7" x="1">&lt;b></bpt>Hund<ept i="7">&lt;/b></ept></seg></tuv>
  <tuv xml:lang="en-US"><seg>the <bpt i="1" x="1">&lt;b></bpt>dog<ept i="1">&lt;/b></ept></seg></tuv>
 </tu>
 <tu tuid="k"><tuv xml:lang="en-US"><seg>31 cats.</seg></tuv><tuv xml:lang="de">
   <seg>13 Käse.</seg></tuv></tu>
</body></tmx>
"""
PO = """msgid ""
msgstr ""
"Language: de\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\\n"

# the translator's
#: a.c:1
#, c-format
msgctxt "pets"
msgid   "%d dog"
msgid_plural "%d dogs"
msgstr[0] "ein Hund"
msgstr[1] ""
"%d Hunde"

#: a.c:2
msgid "31 cats."
msgstr "13 Käse."

msgid "water"
msgstr ""

#~ msgid "old"
#~ msgstr "alt"
"""
SOURCE_SRT = "1\n00:00:01,000 --> 00:00:02,000\n<i>the</i>\n\n2\n00:00:02,000 --> 00:00:03,000\ndog.\n\n"
SOURCE_SRT += "3\n00:00:05,000 --> 00:00:06,000\ncats\n31\n"
SRT = "1\n00:00:01,000 --> 00:00:03,000\n<i>die</i>\nHund.\n\n2\n00:00:05,100 --> 00:00:06,000\n13 Käse.\n"
VTT = "WEBVTT\n\n00:01.000 --> 00:03.000 line:0\n<v Ann><i>die</i> Hund.\n\nNOTE mine\n\nb\n00:05.100 --> 00:06.000\n13 Käse.\n"  # noqa: E501
FILES = {"a.xlf": XLIFF_1, "b.xliff": XLIFF_2, "c.tmx": TMX, "d.po": PO, "e.srt": SRT, "f.vtt": VTT}
OURS = [
    r'\s*<note from="joint-qe">[^<]*</note>| state="needs-review-translation"',
    r"\s*<x:notes>.*?</x:notes>",
    r'\s*<prop type="x-joint-qe-[^<]*</prop>',
    r"# joint-qe: .*\n",
    r"NOTE joint-qe: .*\n\r?\n",
]


@pytest.fixture
def check(cli, files, lenient):
    """Runs a command on a file. Only the rules send a row to review."""
    Path("source.srt").write_text(SOURCE_SRT)

    def run(name, *flags, command="score"):
        given = ["-s", "source.srt", "-t", name] if name.endswith(("srt", "vtt")) else ["-i", name]
        status, _, error = cli(command, *given, *flags)
        assert status == 0, error
        return error

    return run


def rows_of(name, content, **reading):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    segments = (example.segment for example in document_of(name, Reading(**reading)).units())
    return [(segment.id, segment.src, segment.mt) for segment in segments]


def test_xliff_gives_each_segment_and_counts_what_it_leaves_alone(files, caplog):
    assert rows_of("a.xlf", XLIFF_1) == [
        ("1", 'the <g id="1">dog</g> & <ph id="2"/>', 'die <g id="1">Hund</g> & <ph id="2"/>'),
        ("1/1", "31 cats.", "13 Käse."),
        ("1/2", "water.", "Wasser."),
        ("5", "a", ""),
    ]
    assert "left alone: 2 locked, 1 not to be translated" in caplog.text
    assert next(document_of("a.xlf", Reading()).units()).segment.lang == "en_US-de"
    assert [row[0] for row in rows_of("b.xlf.gz", gzip.compress(XLIFF_2.encode()))] == ["1/1", "1/2"]


def test_a_target_with_text_outside_its_segments_is_read_whole(files):
    content = XLIFF_1.replace('<mrk mtype="seg" mid="2">Wasser.</mrk>', "Wasser.")
    assert rows_of("a.xlf", content)[1] == ("1", "31 cats. water. bread", "Wasser. 13 Käse. Brot")


def test_tmx_po_and_subtitles_give_their_pairs(files):
    assert rows_of("c.tmx", TMX)[0] == ("1", 'the <bpt id="1"/>dog<ept/>', 'die <bpt id="1"/>Hund<ept/>')
    assert rows_of("c.tmx", TMX, lang="de-en")[1] == ("k", "13 Käse.", "31 cats.")
    assert rows_of("d.po", PO)[:2] == [("1[0]", "%d dog", "ein Hund"), ("1[1]", "%d dogs", "%d Hunde")]
    Path("source.srt").write_text(SOURCE_SRT)
    expected = [("00:00:01.000", "<i>the</i> dog.", "<i>die</i> Hund."), ("00:00:05.100", "cats 31", "13 Käse.")]
    assert rows_of("e.srt", SRT, sources="source.srt") == rows_of("f.vtt", VTT, sources="source.srt") == expected


@pytest.mark.parametrize(
    ("name", "encoding"), [(n, e) for n in FILES for e in ("utf-8", "utf-8-sig", "utf-16", "cp1252")]
)
def test_a_copy_differs_only_by_our_additions_and_a_second_run_replaces_them(check, name, encoding):
    content = FILES[name].replace("utf-8", encoding.removesuffix("-sig"))
    content = content if encoding == "utf-8" else content.replace("\n", "\r\n")
    Path(name).write_bytes(content.encode(encoding))
    names_its_own = name.endswith(("xlf", "xliff", "tmx")) or (name, encoding) == ("d.po", "cp1252")
    flags = [] if names_its_own or "utf-8" in encoding else ["--encoding", encoding]
    Path("source.srt").write_text(SOURCE_SRT, encoding)
    check(name, *flags, "-o", f"once.{name}")
    check(f"once.{name}", *flags, "-o", f"twice.{name}")
    written = Path(f"once.{name}").read_bytes()
    assert written == Path(f"twice.{name}").read_bytes()
    assert written.decode(encoding).count("number: 13 differs from the source's 31") == (name != "e.srt")
    restored = re.sub("|".join(OURS), "", written.decode(encoding))
    assert restored.encode(encoding) == content.encode(encoding)


def test_other_libraries_read_the_findings(check):
    for name, content in FILES.items():
        Path(name).write_text(content)
        check(name, "-o", f"out.{name}")
    units = xliff.xlifffile.parsefile("out.a.xlf").units
    assert [unit.isreview() for unit in units[:2]] == [False, True]
    assert units[1].getnotes("joint-qe").startswith("segment 1: review, score ")
    unit = etree.parse("out.b.xliff").find(".//{*}unit")
    assert [etree.QName(child).localname for child in unit][:3] == ["matches", "notes", "segment"]
    assert [own.get("state") for own in unit.findall("{*}segment")] == ["final", "final"]
    assert tmx.tmxfile.parsefile("out.c.tmx").units[1].target == "13 Käse."
    assert etree.parse("out.c.tmx").xpath("//tuv/prop[@type='x-joint-qe-decision']/text()") == ["accept", "review"]
    entries = pypo.pofile.parsefile("out.d.po").units
    assert [(own.isfuzzy(), "joint-qe" in own.getnotes()) for own in entries[1:3]] == [(False, False), (False, True)]
    assert [cue.plaintext for cue in pysubs2.load("out.e.srt")] == ["die\nHund.", "13 Käse."]
    assert [cue.start for cue in pysubs2.load("out.f.vtt")] == [1000, 5100]


def test_a_note_goes_once_its_error_is_mended(check):
    Path("b.xliff").write_text(XLIFF_2)
    check("b.xliff", "-o", "once.xliff")
    Path("mended.xliff").write_text(Path("once.xliff").read_text().replace("13 K", "31 K"))
    check("mended.xliff", "-o", "twice.xliff")
    assert "joint-qe" not in Path("twice.xliff").read_text()


def workbook():
    book = openpyxl.Workbook()
    for row in (["Job 7"], [], ["ID", "English", "de-DE", "Words"], ["a", "the dog", "die Hund", 2], []):
        book.active.append(row)
    book.active.append(["b", "31 cats.", "=13 Käse.", "=1+1", "a remark"])
    book.active["C6"].data_type = "s"
    chart = BarChart()
    chart.add_data(Reference(book.active, 4, 4, 4, 6))
    book.active.add_chart(chart)
    book.create_sheet("Notes").append(["nothing to score"])
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_workbook_gets_columns_and_coloured_words_and_loses_nothing(check, caplog):
    Path("in.xlsx").write_bytes(workbook())
    check("in.xlsx", "-o", "once.xlsx")
    check("once.xlsx", "-o", "twice.xlsx")
    before, once, twice = (
        CalamineWorkbook.from_path(f"{n}.xlsx").get_sheet_by_index(0).to_python() for n in ("in", "once", "twice")
    )
    assert ([row[:5] for row in once], once) == (before, twice)
    assert once[2][5:] == ["qe_score", "qe_decision", "qe_findings", "qe_translation"]
    assert [once[5][column] for column in (6, 8)] == ["review", "=13 Käse."]
    cell = openpyxl.load_workbook("once.xlsx", rich_text=True).active["I6"]
    assert cell.data_type != "f"
    assert "13" in [run.text for run in cell.value if not isinstance(run, str) and run.font.color.rgb == "FFC00000"]
    old, new = zipfile.ZipFile("in.xlsx"), zipfile.ZipFile("once.xlsx")
    changed = {part for part in old.namelist() if old.read(part) != new.read(part)}
    assert changed == {"xl/worksheets/sheet1.xml", "xl/workbook.xml"}  # the second has our columns' checksums
    assert "the sheet 'Notes' has no source and translation" in caplog.text


def test_a_table_keeps_its_columns_on_request(check):
    Path("in.csv").write_text('Key;Source;Target\nk;31 cats;"13; Käse"\n')
    check("in.csv", "--rules", "--keep-columns", "-o", "out.csv")
    header, row = Path("out.csv").read_text("utf-8-sig").splitlines()
    assert header == "Key;Source;Target;qe_score;qe_decision;qe_findings"
    assert re.match(r'k;31 cats;"13; Käse";[\d.]+;review;"?number: 13 differs', row)


@pytest.mark.parametrize(("name", "kept"), [("a.xlf", 1), ("c.tmx", 1), ("d.po", 2)])
def test_filter_takes_the_rejected_units_out(check, name, kept):
    rows = rows_of(name, FILES[name])
    rejected = [("number", "13 Käse."), *[("empty", "")] * (name != "c.tmx")]
    check(name, "--min-score", 0, "--drop-findings", "-o", f"kept.{name}", "--rejected", "r.jsonl", command="filter")
    assert rows_of("again." + name, Path(f"kept.{name}").read_bytes()) == rows[:kept]
    assert [(row["reason"], row["mt"]) for row in read_jsonl("r.jsonl")] == rejected


def test_score_and_report_count_segments_and_source_words(check):
    Path("a.xlf").write_text(XLIFF_1)
    lines = [line.split() for line in check("a.xlf", "-o", "report.html", command="report").splitlines()]
    for counts in (["all", "4", "6"], ["accept", "2", "3"], ["number", "finding", "1", "2"]):
        assert counts in lines
    assert "<tr><th>number finding</th><td>1</td><td>2</td></tr>" in Path("report.html").read_text()


def test_label_takes_a_job_before_and_after_editing(cli, files):
    Path("a.xlf").write_text(XLIFF_1)
    Path("edited.xlf").write_text(XLIFF_1.replace("13 K", "31 K"))
    assert cli("label", "-i", "a.xlf", "-p", "edited.xlf", "-o", "out.jsonl")[0] == 0
    assert [(row["mt"].strip(), row["hter"]) for row in read_jsonl("out.jsonl")[:2]] == [
        ("die Hund &", 0),
        ("13 Käse.", pytest.approx(1 / 3)),
    ]


def test_tags_move_no_score(shipped):
    src, mt = tiny.PAIRS[0]
    wrapped = [re.sub(r"\w+", lambda word: f'<g id="{word.start()}">{word[0]}</g>', text) for text in (src, mt)]
    plain, tagged = (Scorer.load("base").check([pair])[0] for pair in ((src, mt), wrapped))
    assert tagged.score == plain.score
    assert [(w.text, w.p_bad) for w in tagged.mt_words] == [(w.text, w.p_bad) for w in plain.mt_words]
    assert all(wrapped[1][word.start : word.end] == word.text for word in tagged.mt_words)


def test_a_long_segment_is_the_mean_of_its_sentences_and_its_last_error_is_marked(shipped):
    scorer, (src, good, bad) = Scorer.load("base", precision="fp32"), ("The dog. ", "Die Hund. ", "Die nicht.")
    first, last, whole = scorer.score([(src.strip(), good.strip()), (src.strip(), bad), (src * 200, good * 199 + bad)])
    assert whole.score == pytest.approx((199 * first.score + last.score) / 200, abs=1e-3)
    assert (len(whole.gaps), whole.mt_words[-2].p_bad) == (601, pytest.approx(last.mt_words[1].p_bad, abs=1e-4))
    assert (whole.errors[-1].text, whole.errors[-1].start) == ("nicht", len(good) * 199 + 4)
    assert "truncated" not in whole.flags
    assert "truncated" in Scorer.load("base", split_long=False).score([(whole.src, whole.mt)])[0].flags


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.xlf", '<!DOCTYPE x [<!ENTITY e SYSTEM "own.txt">]>\n<xliff>&e;</xliff>', "line 1: the entity &e; is not"),
        ("f.tmx", TMX.replace("cats", "&nbsp;"), "line 8: the entity &nbsp;"),
        ("f.xlf", "<xliff>" + "<group>" * 5000, "deeper than the limit of 5,000"),
        ("f.xlf", "<xliff><unit>" + "<g>" * 200, "100 inside a unit"),
        ("f.xlf", XLIFF_1.partition("</alt-trans>")[0], "line 8: broken XML"),
        ("f.xlf", XLIFF_1.encode("cp1252"), "line 13: broken XML.*--encoding"),
        ("f.xlf", TMX, "its root is <tmx>"),
        ("f.po", PO.replace('Käse."', "Käse."), "line 19: this is no comment or quoted string"),
        ("f.po", PO.encode("cp1252"), "line 19: this is not utf-8 text"),
        ("f.xlsx", "src,mt\n", "is not a workbook"),
        ("f.srt", SRT, "give subtitles as a pair"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_line(files, name, content, message):
    with pytest.raises(JointQeError, match=message):
        rows_of(name, content)


def test_the_unpacked_size_has_a_limit(files, monkeypatch):
    for module in ("files.inputs", "documents.bilingual.xlsx"):
        monkeypatch.setattr(f"joint_qe.{module}.LARGEST_FILE", 10_000)
    for name, content in (("f.xlf.gz", gzip.compress(b" " * 20_000)), ("f.xlsx", workbook())):
        assert len(content) < 10_000
        with pytest.raises(JointQeError, match="unpacked, it is over the limit"):
            rows_of(name, content)


def test_a_copy_needs_an_input_of_its_format(cli, files):
    assert "a copy of an input in that format" in cli("score", "-s", "src", "-t", "a.de", "-o", "out.xlf")[2]
