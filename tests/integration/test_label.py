"""`label` finds each unit of a file in its edited copy, whatever was added, removed or moved."""

import json
from pathlib import Path

import pytest

from tiny import read_jsonl
from verdicts import CASES


def po(units):
    return "".join(f'msgctxt "{key}"\nmsgid "{src}"\nmsgstr "{mt}"\n\n' for key, src, mt in units)


def xliff(units):
    body = "".join(f'<trans-unit id="{k}"><source>{s}</source><target>{t}</target></trans-unit>' for k, s, t in units)
    return f'<xliff version="1.2"><file source-language="en" target-language="de"><body>{body}</body></file></xliff>'


def tmx(units):
    unit = '<tu{}><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'
    body = "".join(unit.format(f' tuid="{key}"' if key else "", src, mt) for key, src, mt in units)
    return f'<tmx version="1.4"><header srclang="en"/><body>{body}</body></tmx>'


def csv(units):
    return "id,src,mt\n" + "".join(f"{key or ''},{src},{mt}\n" for key, src, mt in units)


def jsonl(units):
    return "".join(json.dumps({"id": key, "src": src, "mt": mt}) + "\n" for key, src, mt in units)


def srt(cues):
    return "".join(f"1\n00:00:0{start} --> 00:00:0{int(start[0]) + 1},000\n{text}\n\n" for start, text in cues)


@pytest.fixture
def label(cli, files):
    def run(suffix, original, edited):
        Path(f"a.{suffix}").write_text(original, "utf-8")
        Path(f"b.{suffix}").write_text(edited, "utf-8")
        status, _, error = cli("label", "-i", f"a.{suffix}", "-p", f"b.{suffix}", "-o", "out.jsonl")
        return [(row["mt"], row.get("pe")) for row in read_jsonl("out.jsonl")] if status == 0 else error

    return run


def test_an_entry_added_at_the_top_moves_no_label_and_no_id(cli, files):
    assert cli("label", "-i", CASES / "round2.po", "-p", CASES / "round2-edited-plus-one.po", "-o", "o.jsonl")[0] == 0
    rows = read_jsonl("o.jsonl")
    assert [(row["id"], row["hter"] > 0) for row in rows] == [("1", False), ("2", False), ("3", False), ("4", True)]
    assert rows[3]["pe"] == "Ihre Testphase endet in 14 Tagen."


@pytest.mark.parametrize("write", [po, xliff, tmx, csv, jsonl])
def test_units_with_one_source_are_told_apart_by_their_keys(label, write):
    original = [(1, "Open", "auf"), (2, "Open", "offen"), (3, "Open", "los"), (4, "Close", "zu")]
    edited = [(9, "Open", "neu"), (2, "Open", "geöffnet"), (4, "Shut", "dicht"), (1, "Open", "öffnen")]
    expected = [("auf", "öffnen"), ("offen", "geöffnet"), ("los", None), ("zu", None)]
    assert label(write.__name__, write(original), write(edited)) == expected


@pytest.mark.parametrize("write", [tmx, csv, jsonl])
def test_units_without_ids_are_found_by_their_source(label, write):
    original = [("Open", "auf"), ("Open", "offen"), ("Close", "zu"), ("Go", "los"), ("Go", "geh")]
    edited = [("New", "neu"), ("Open", "offen"), ("Open", "öffnen"), ("Go", "gehen"), ("Close", "schließen")]
    expected = [("auf", "öffnen"), ("offen", "offen"), ("zu", "schließen"), ("los", None), ("geh", None)]
    assert label(write.__name__, *(write((None, *own) for own in side) for side in (original, edited))) == expected


def test_a_plural_form_is_found_though_its_edit_adds_the_number(label):
    entry = 'msgid "{}"\nmsgid_plural "%d files"\nmsgstr[0] "{}"\nmsgstr[1] "{}"\n\n'
    other = entry.format("a file", "Akte", "Akten")
    original, edited = entry.format("one file", "Datei", "Dateis"), entry.format("one file", "%d Datei", "Dateien")
    rows = label("po", original + other, other + edited)
    assert [pe.split()[-1] for _, pe in rows] == ["Datei", "Dateien", "Akte", "Akten"]


@pytest.mark.parametrize("write", [po, xliff, tmx])
def test_an_untranslated_unit_gives_no_label(label, write):
    original = [(1, "Open", ""), (2, "Close", "zu"), (3, "Go", "los")]
    edited = [(1, "Open", "auf"), (2, "Close", "dicht"), (3, "Go", "")]
    assert label(write.__name__, write(original), write(edited)) == [("zu", "dicht"), ("los", None)]


def test_an_editor_may_add_a_region_but_another_language_is_refused(label):
    header = 'msgid ""\nmsgstr "Language: {}\\n"\n\n'
    original, edited = header.format("de") + po([(1, "Open", "auf")]), po([(1, "Open", "offen")])
    assert label("po", original, header.format("de_DE") + edited) == [("auf", "offen")]
    assert "no unit of b.po has the key, source and languages" in label("po", original, header.format("fr") + edited)


def test_a_retimed_cue_keeps_its_label_and_a_dropped_one_gives_none(cli, files):
    Path("en.srt").write_text(srt([("1,000", "Yes."), ("4,000", "A café.")]), "cp1252")
    Path("de.srt").write_text(srt([("1,000", "Jo.")]))
    Path("pe.srt").write_text(srt([("1,200", "Ja."), ("4,000", "Nein.")]))
    output = cli("label", "-s", "en.srt", "-t", "de.srt", "-p", "pe.srt", "--source-encoding", "cp1252")[1]
    assert [(row["id"], row["pe"]) for row in map(json.loads, output.splitlines())] == [("00:00:01.000", "Ja.")]
