"""Spaces, line breaks, punctuation, access keys, escapes, options and length."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from joint_qe.records import MAX_CHARACTERS, Segment
from joint_qe.rules.checker import Checker
from joint_qe.rules.registry import RULES
from joint_qe.rules.rule import Subject
from joint_qe.units import Constraints, LengthLimit, Unit

IDS = "tag length line-break space doubled-space doubled-word end-punctuation bracket quote access-key escape option"
EVERYDAY = [rule for rule in RULES if rule.id in IDS.split()]
LONG_LINE = "This line is long enough to have been wrapped by hand at"


def findings(src, mt, target="de", **constraints):
    unit = Unit(Segment(src, mt), constraints=Constraints(**constraints))
    return [finding for rule in EVERYDAY for finding in rule(Subject(unit, target and f"en-{target}"))]


@pytest.mark.parametrize(
    ("rule", "src", "mt", "target", "place"),
    [
        ("space", "Name: ", "Name:", "de", ":"),
        ("space", "Name", " Nom", "fr", " "),
        ("space", " and more", "und mehr", "de", "u"),
        ("line-break", "Done\n", "Fertig", "de", "g"),
        ("line-break", "Done", "\nFertig", "de", "\n"),
        ("line-break", "Locked.\nClick", "Zu. Klick", "de", "Zu. Klick"),
        ("line-break", "One\n\nTwo", "Eins\nZwei", "de", "Eins\nZwei"),
        ("doubled-space", "Save the file", "Die  Datei speichern", "de", "  "),
        ("doubled-space", "It is saved.  Go on.", "Es ist  gesichert.  Weiter.", "de", "  "),
        ("doubled-word", "Save the file now", "Die Datei Datei speichern", "de", "Datei Datei"),
        ("doubled-word", "The file", "Le le fichier", "fr", "Le le"),
        ("doubled-word", "Open <b>the file</b>", "Открыть <b>файл файл</b>", "ru", "файл файл"),
        ("doubled-word", "Enter the password", "Parolayı parolayı girin", "tr", "Parolayı parolayı"),
        ("end-punctuation", "Delete this file?", "Diese Datei löschen.", "de", "."),
        ("end-punctuation", "<b>Delete %s?</b>", "<b>%s löschen</b>", "de", "n"),
        ("end-punctuation", "Delete this file?", "要删除此文件吗。", "zh", "。"),
        ("end-punctuation", "Delete this file?", "Eliminar este archivo?", "es", "?"),
        ("end-punctuation", "Delete this file?", "Diese Datei löschen;", "de", ";"),
        ("end-punctuation", "The file was sent to %s.", "Die Datei ging an %s", "de", "%s"),
        ("end-punctuation", "Title", "Titel:", "de", ":"),
        ("end-punctuation", "Title:", "Titel", "de", "l"),
        ("end-punctuation", "Save as...", "Speichern unter", "de", "r"),
        ("end-punctuation", "Settings", "Einstellungen.", "de", "."),
        ("end-punctuation", "Delete the file", "Datei löschen?", "de", "?"),
        ("bracket", "Size (optional)", "Größe (optional", "de", "("),
        ("bracket", "Size (optional)", "サイズ任意）", "ja", "）"),
        ("bracket", "Use [a] now", "Nimm ]a[ jetzt", "de", "]"),
        ("quote", 'Open "%s" now', "Öffne „%s jetzt", "de", "„"),
        ("quote", "Open '%s' now", "Öffne '%s jetzt", "de", "'"),
        ("access-key", "&File", "Datei", "de", "&F"),
        ("access-key", "E&xit", "Beenden", "de", "&x"),
        ("access-key", "Save _As", "Speichern unter", "de", "_A"),
        ("access-key", "Print Pre_view", "Druckvorschau", "de", "_v"),
        ("access-key", "~Open", "Öffnen", "de", "~O"),
        ("access-key", "&File", "& Datei", "de", "&F"),
        ("access-key", "&Save all", "&Alle &sichern", "de", "&s"),
        ("access-key", "File", "&Datei", "de", "&D"),
        ("escape", r"One\nTwo", r"Eins\ nZwei", "de", r"\n"),
        ("escape", r"A\nB\nC", r"A\nB C", "de", r"\n"),
        ("escape", 'Say "yes" now', r"Sag \"ja\" jetzt", "de", r"\""),
        ("escape", "Open\tCtrl+O", "Öffnen Strg+O", "de", "\t"),
        ("escape", "Cut &amp; paste", "Aus &amp;amp; ein", "de", "&amp;amp;"),
        ("escape", "Cut &amp; paste", "Aus & amp; ein", "de", "& amp;"),
        ("escape", "About &brandName; now", "Über &markenName; jetzt", "de", "&markenName;"),
        ("escape", "The item", "L&#39;élément", "fr", "&#39;"),
        ("option", "Use the --force option", "Mit der Option --erzwingen", "de", "--erzwingen"),
        ("option", "Give --dry-run first", "Erst --dry-runs angeben", "de", "--dry-runs"),
        ("option", "Give -v for more", "Mit -a mehr", "de", "-v"),
    ],
)
def test_a_slip_is_one_warning_at_its_place(rule, src, mt, target, place):
    (found,) = findings(src, mt, target)
    text = src if found.side == "src" else mt
    assert (found.rule, found.severity, text[found.start : found.end]) == (rule, "warning", place)


@pytest.mark.parametrize(
    ("src", "mt", "target"),
    [
        ("Name: ", "名前：", "ja"),
        (": ", "\u00a0: ", "fr"),
        (f"{LONG_LINE}\nits end", "Diese Zeile ist kurz", "de"),
        ("-a   all", "-a    alle", "de"),
        ("It is saved.  Go on.", "Es ist gesichert.  Weiter.", "de"),
        ("You are signed in", "Vous vous êtes connecté", "fr"),
        ("Those who see the file", "Alle, die die Datei sehen", "de"),
        ("Save it", "Speichern Sie sie", "de"),
        ("Go slowly", "धीरे धीरे जाएं", "hi"),
        ("Very very good", "Sehr sehr gut", "de"),
        ("<li>Yes</li><li>Sure</li>", "<li>Ja</li><li>Ja</li>", "de"),
        ("Delete this file?", "Supprimer ce fichier\u202f?", "fr"),
        ("Delete this file?", "¿Eliminar este archivo?", "es"),
        ("Delete this file?", "Διαγραφή αρχείου;", "el"),
        ("Delete this file?", "هل تريد حذف الملف؟\u200f", "ar"),
        ("Delete this file?", "このファイルを削除しますか。", "ja"),
        ("Delete this file?", "Ջնջե՞լ ֆայլը", "hy"),
        ("Delete this file?", "ลบไฟล์นี้ไหม", "th"),
        ("The file is saved.", "บันทึกไฟล์แล้ว", "th"),
        ("The file is saved.", "फ़ाइल सहेजी गई।", "hi"),
        ("The file is saved.", "Ֆայլը պահված է:", "hy"),
        ("The file is saved!", "文件已保存。", "zh_Hans"),
        ("The file is saved", "Die Datei ist gesichert.", "de"),
        ('He said "go."', "Er sagte „geh“.", "de"),
        ("Opens at 6 a.m.", "Öffnet um 6 Uhr", "de"),
        ("Number", "Nr.", "de"),
        ("Save as...", "Speichern unter …", "de"),
        ("&Open...", "開く...(&O)", "ja"),
        ("Size (optional)", "サイズ（任意)", "ja"),
        ("First this", "a) Erst dies", "de"),
        ("Thanks", "Danke :)", "de"),
        ("Size (in", "Größe (in", "de"),
        ('Open "%s"', "Ouvrir « %s »", "fr"),
        ("Open '%s' now", "Ouvrir l'objet '%s' ici", "fr"),
        ("Open '%s' now", "'%s'yi aç", "tr"),
        ("Open '%s' as a file", "Maak '%s' as 'n lêer oop", "af"),
        ("Send mail", 'שליחת דוא"ל', "he"),
        ('A 5" screen', 'Ein 5"-Schirm', "de"),
        ("&File", "Da&tei", "de"),
        ("_File", "ファイル(_F)", "ja"),
        ("Save && &Quit", "Sichern und &beenden", "de"),
        ("R&D and Drag&Drop", "Forschung und Ziehen", "de"),
        ("Drag&drop files", "Dateien ziehen", "de"),
        ("Use it", "Nimm \x1b[1mes\x1b[0m", "de"),
        ("Cut & paste", "Aus und ein", "de"),
        ("Give a file_name", "Gib einen Dateinamen", "de"),
        ("It is _very_ big", "Es ist sehr groß", "de"),
        ("About ~5 km", "Etwa 5 km", "de"),
        ("Cut &amp; paste", "Aus und ein", "de"),
        (r"In C:\Users\name", r"In C:\Benutzer\Name", "de"),
        (r"Don\'t go", r"N\'y allez pas \u00e0 pied", "fr"),
        ("Use --output=FILE", "Mit --output=DATEI", "de"),
        ("Use the --force option", "Mit der --force-Option", "de"),
        ("Use the --force option", "--force를 사용", "ko"),
        ("--Long Name--", "--Langer Name--", "de"),
        ("Start week on", "Wochenbeginn:", "de"),
        ("Data connection; ", "Σύνδεση δεδομένων; ", "el"),
        ("Now--or never -- he said", "Jetzt – oder nie", "de"),
    ],
)
def test_a_languages_own_way_is_no_slip(src, mt, target):
    assert findings(src, mt, target) == []


def test_a_warning_does_not_hide_another():
    unit = Unit(Segment("&Delete the file? ", "Die  Datei (löschen.", lang="en-de"))
    rules = [finding.rule for finding in Checker().findings(unit)]
    assert rules == ["space", "doubled-space", "end-punctuation", "bracket", "access-key"]


def test_an_edge_line_break_is_an_error_where_the_build_needs_it():
    assert [found.severity for found in findings("Done\n", "Fertig", needs_edge_line_breaks=True)] == ["error"]


def test_spacing_that_lays_out_the_file_is_not_judged():
    assert findings("\n  Save\n  it\n", "Jetzt  sichern ", is_spacing_layout=True) == []


@pytest.mark.parametrize(
    ("mt", "limit", "message"),
    [
        ("Größe", LengthLimit(most=5), None),
        ('<g id="1">Größe</g>', LengthLimit(most=5), None),
        ("Größe", LengthLimit(most=4), "the translation has 5 characters, and the file allows 4"),
        ("Größe", LengthLimit(most=6, encoding="utf-8"), "the translation has 7 bytes, and the file allows 6"),
        ("Größe", LengthLimit(most=8, used=4), "the unit has 9 characters, and the file allows 8"),
        ("Größe", LengthLimit(least=6), "the translation has 5 characters, and the file asks for at least 6"),
    ],
)
def test_a_limit_of_the_file_is_an_error(mt, limit, message):
    found = findings(mt.replace("Größe", "Size"), mt, limits=(limit,))
    assert [(each.severity, each.message) for each in found] == ([("error", message)] if message else [])


@pytest.mark.parametrize(
    ("comment", "is_over"),
    [
        *((comment, True) for comment in ("[CHAR LIMIT=8]", "max-length:8", "Max. 8 characters", "maxLength = 8")),
        *((comment, False) for comment in ("[CHAR LIMIT=9]", "[CHAR LIMIT=NONE]", "Max length: 8 px", "8 files")),
    ],
)
def test_a_limit_in_a_comment_is_a_warning(comment, is_over):
    assert [found.severity for found in findings("Save", "Speichern", comment=comment)] == ["warning"] * is_over


PARTS = [*"aB5 \n\t.?:…;&_~\\\"'„“()[]{}<>/-=,|。か՞", "--x", "&amp;", "ab ab", "%s", "<b>", "</b>", "<br/>", "](/u)"]
PARTS += ['<a href="u">', "</a>", '<sc id="1"/>', '<ec startRef="1"/>', "{1>", "<1}", "{n, plural, one {", "} other {"]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=14).map("".join)
TARGETS = st.sampled_from([None, "de", "es", "el", "hy", "ja", "hi"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXTS, TEXTS, TARGETS)
def test_any_finding_lies_inside_its_text(src, mt, target):
    for found in findings(src, mt, target):
        text = src if found.side == "src" else mt
        assert 0 <= found.start <= found.end <= len(text)
        assert found.text in (None, text[found.start : found.end])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXTS, TARGETS)
def test_a_text_agrees_with_itself(text, target):
    assert findings(text, text, target) == []


@pytest.mark.parametrize(
    "unit", ["(", "a ", " ", "\n ", "'a", "&a", "\\", "--a-", "<a '", '<a "', "[a](", "[[a]", "www."]
)
def test_the_longest_text_is_checked_to_its_end(unit):
    text = "x" + unit * ((MAX_CHARACTERS - 20) // len(unit)) + " y end"
    assert "end-punctuation" in [found.rule for found in findings(f"{text}?", f"{text}.")]
