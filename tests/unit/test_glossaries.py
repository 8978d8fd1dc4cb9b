"""A glossary is read, or refused."""

import gzip
import unicodedata
from pathlib import Path

import pytest

from joint_qe import JointQeError, Segment
from joint_qe.documents.glossaries.opening import read_glossary
from joint_qe.documents.opening import document_of
from joint_qe.documents.reading import Reading
from joint_qe.rules.glossary import Glossary
from joint_qe.rules.rule import Subject
from joint_qe.text.markup import Plain
from joint_qe.units import Unit

CASES = Path(__file__).parents[1] / "cases"
DOOR = {"door": ["Tür"]}


@pytest.fixture
def read(tmp_path):
    def read(content, name="g.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_glossary(str(tmp_path / name))

    return read


def findings(terms, src, mt):
    return Glossary(terms).findings(Subject(Unit(Segment(src, mt))))


def messages(terms, src, mt):
    return [finding.message for finding in findings(terms, src, mt)]


def only_segment(name):
    (example,) = document_of(CASES / name, Reading()).units()
    return example.segment


@pytest.mark.parametrize("lang", [None, "en-de", "en_US-de_DE"])
@pytest.mark.parametrize("name", ["g-ok.csv", "g-id.csv", "g-semicolon.csv", "g-title.csv"])
def test_each_sample_gives_the_clean_ones_finding(name, lang):
    segment, terms = only_segment("door.csv"), read_glossary(str(CASES / name)).between(lang)
    assert len(terms) == 1
    assert messages(terms, segment.src, segment.mt) == ["door should be Tür"]
    assert messages(terms, segment.src, "Öffnen Sie die Tür.") == []


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffde_DE;en_US\r\nTür;door\r\n;\r\n",
        "en\tde\rdoor\tTür\r",
        "en|de\ndoor|Tür",
        'sep=,\n"en", "de"\n"door", "Tür"\n',
        "Deutsch,Englisch\nTür,door\n",
        "English (United States),Notes,German (Germany),Status\ndoor,of a house,Tür,approved\n",
        "No,Part of speech,German,German notes,English,Source\n1,noun,Tür,feminine,door,ISO 1804\n",
        "Term [en],Description [en],Term [de],Gender [de]\ndoor,a way in,Tür,f\n",
        "Entry_ID,English_Def,English,Term_Info,German_Def,German,Term_Info\n0,a way in,door,,Eingang,Tür,\n",
        "term,pos,source,FR,DE\ndoor,noun,a dictionary,porte,Tür\n",
        "context,Target,Source,comment\nhouse,Tür,door,x\n",
        "SourceTerm,TargetTerm\ndoor,Tür\n",
        "Term,Source,Translation\ndoor,a dictionary,Tür\n",
        "English,Translation\ndoor,Tür\n",
        "Begriff;Übersetzung\ndoor;Tür\n",
        "source,target,tgt_lng\ndoor,porte,fr\ndoor,Tür,de-DE\n",
        "Client glossary, version 2\nSource:;English\nDate;2024\n\nen;de\ndoor;Tür\n",
        "Source,Target\nde,en\nTür,door\n",
        "German,English\nTerm,Translation\nTür,door\n",
        "Languages:,English,German\nTerm,Translation,Notes\ndoor,Tür,of a house\n",
        "Source language,Target language\ndoor,Tür\n",
        "house.door,door,Tür\n",
        "en,de\n# Doors, and so on\nHouse\ndoor,Tür\nen,de\nroof,\nwall,-\n",
        "en,de\ndoor,Tür,a note, with no header\n",
        "door\tTür\tnoun, fem.\n",
        "door;Tür;noun, fem.\n",
        "door, Tür\n",
        "1,door,Tür\n",
        "T-001;door;noun;Tür\n",
        "door,Tür,EN,DE\ndoor,porte,EN,FR\n",
        "en,de\n door\u00a0,\u200bTür \n",
    ],
)
def test_a_table_in_another_shape_has_the_same_terms(read, content):
    assert read(content).between("en-de") == DOOR


def test_an_entry_that_reads_as_two_languages_is_no_second_header(read):
    terms = read("en,ca\nAscension Island,Illa de l’Ascensió\n").between("en-ca")
    assert terms == {"Ascension Island": ["Illa de l’Ascensió"]}


def test_a_glossary_may_be_gzipped(read):
    assert read(gzip.compress("en,de\ndoor,Tür\n".encode()), "g.csv.gz").between("en-de") == DOOR


@pytest.mark.parametrize(
    "content",
    [
        "en,de\ndoor,Tür\ndoor,Pforte\ndoor,Tür\n",
        "en,de,de\ndoor,Tür,Pforte\n",
        "English,German 1,German 2\ndoor,Tür,Pforte\n",
        "English,German,German (synonym)\ndoor,Tür,Pforte\n",
        "English,Synonym,German,Synonym\ndoor,,Tür,Pforte\n",
        "en,de\ndoor,Tür; Pforte\n",
        "en,de\ndoor,Tür|Pforte\n",
        "en;de\ndoor;Tür, Pforte\n",
        "en;de\ndoor;Tür, die, Pforte, -n\n",
        "en,de\ndoor,Tür/Pforte\n",
        "en,de,fr\ndoor,Tür/Pforte,porte/huis\n",
        'en,de\ndoor,"Tür\r\nPforte"\n',
        "en,de\ndoor [n],Tür (f.; pl. Türen) [DIN]; Pforte {f}\n",
        "en,de\ndoor (of a house),Tür (f.) / Pforte\n",
    ],
)
def test_synonyms_are_all_allowed(read, content):
    assert read(content).between("en-de") == {"door": ["Tür", "Pforte"]}


@pytest.mark.parametrize(
    "content",
    [
        "en,de,status\ndoor,Tür,preferred\ndoor,Tor,Deprecated since 2020\n",
        "Forbidden,en,de\nFALSE,door,Tür\nTRUE,door,Tor\n",
        "en,de,Verwendung\ndoor,Tür,\ndoor,Tor,verboten\n",
        "en,de,de (forbidden)\ndoor,Tür,Tor\n",
        "en,de,Do not use\ndoor,Tür,Tor\n",
        "en,status,de,status,de,status\ndoor,,Tür,,Tor,not recommended\n",
        "en,de,fr,Status [fr],Status [de]\ndoor,Tür,huis,obsolete,\ndoor,Tor,porte,,obsolete\n",
        "en,de,Allowed\ndoor,Tür,yes\ndoor,Tor,no\n",
        "door,Tür,preferred\ndoor,Tor,deprecated\n",
        "en,de,Status\ndoor,Tür,Freigegeben\ndoor,Tor,Nicht verwenden\n",
        "en,de,Approved\ndoor,Tür,ja\ndoor,Tor,nein\n",
        "en,de\ndoor,Tür; Tor (do not use)\ndoor,Pforte [alt]\n",
    ],
)
def test_a_banned_translation_is_not_allowed(read, content):
    assert read(content).between("en-de") == DOOR


def test_punctuation_that_belongs_to_a_term_stays(read):
    terms = {"On / Off": ["Ein / Aus"], "R&amp;D": ["F&amp;E"], "# of files": ["Anzahl"], "file(s)": ["Datei(en)"]}
    assert read("en,de\n" + "".join(f"{term},{own}\n" for term, (own,) in terms.items())).between("en-de") == terms


@pytest.mark.parametrize(
    "row",
    [
        *("door(s);Tür(en)", "door[s];Tür[en]", "door/s;Tür/-en", "door;Tür|en", "(front) door;(Haus)tür"),
        *("door*;Tür*", "doo*;Tür", "door [n];Tür [f]", "door（n）;Tür（f）", "door;Tür, die", "door;Tür, f."),
        *("the door;die Tür", "door/gate;Tür/Pforte", "door, gate;Tür, Pforte", "gate, door;Tür"),
    ],
)
def test_shorthand_finds_the_wrong_word_and_passes_the_right_one(read, row):
    terms = read(f"en;de\n{row}\n").between("en-de")
    (message,) = messages(terms, "Open the door.", "Öffnen Sie das Tor.")
    assert "door should be" in message
    assert messages(terms, "At the door.", "An der Tür.") == messages(terms, "Two doors.", "Zwei Türen.") == []


def test_a_wildcard_or_an_infinitive_yields_to_a_terms_own_entry():
    terms = {"install*": ["einricht*"], "installment": ["Rate"], "to file": ["ablegen"], "file": ["Datei"]}
    assert messages(terms, "Installing", "Aufbau") == ["Installing should be einricht*"]
    assert messages(terms, "Installation, installment", "Einrichtung, Rate") == []
    assert messages(terms, "a file", "ablegen") == ["file should be Datei"]
    assert messages({"to open": ["öffnen"]}, "Open it", "Mach auf") == ["Open should be öffnen"]


@pytest.mark.parametrize(
    "row",
    ["TCP/IP;TCP/IP", "and/or;bzw.", "I/O;Ein-/Ausgabe", "read/write access;Vollzugriff", "Mbit/s;Mbit/s", "all;todo"],
)
def test_what_only_looks_like_shorthand_stays(read, row):
    term, translation = row.split(";")
    assert read(f"en;de\n{row}\n").between("en-de") == {term: [translation]}


@pytest.mark.parametrize("cell", ["n/a", "N/A", "TBD", "t.b.c.", "TODO", "???", "--", "(none)", "#REF!"])
def test_a_stand_in_for_a_missing_translation_is_no_term(read, cell):
    assert read(f"en,de\ndoor,Tür\nopen,{cell}\n").between("en-de") == DOOR


def test_columns_about_a_term_are_no_rivals_and_may_hold_any_text(read):
    header = "en,de,Usage note,Status comment,Created by [de],Translation notes,Is case sensitive"
    assert read(f"{header}\ndoor,Tür,of houses,asked Jo,Jo,short,no\n").between("en-de") == DOOR


def test_words_that_could_be_headers_or_labels_are_terms_further_down(read):
    rows = [("English", "Englisch"), ("note", "Notiz"), ("source", "Quelle"), ("forbidden", "verboten"), ("A4", "A4")]
    rows += [("it", "es"), ("to", "zu")]
    assert read("".join(f"{a},{b}\n" for a, b in rows)).between("en-de") == {a: [b] for a, b in rows}


@pytest.mark.parametrize("content", ["en,de,Do not translate\nSyncBox,,yes\n", "en,de\nSyncBox,DNT\n"])
def test_a_term_may_be_marked_as_untranslatable(read, content):
    assert read(content).between("en-de") == {"SyncBox": ["SyncBox"]}


def test_an_untranslatable_name_keeps_its_comma(read):
    assert read("en;de\nSyncBox, Inc.;DNT\n").between("en-de") == {"SyncBox, Inc.": ["SyncBox, Inc."]}


def test_id_is_indonesian_only_over_words_after_a_language(read):
    assert read("en,id\ndoor,pintu\n").between("en-id") == {"door": ["pintu"]}
    assert read("en,de,id\ndoor,Tür,17\n").languages == read("id,en,de\ndoor,door,Tür\n").languages == ["en", "de"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.csv", "en,de\ndoor,Tür\n".encode("utf-16"), "line 1: this is not UTF-8 .* UTF-16 .* save"),
        ("g.csv", "en,de\ndoor,gate\n".encode("utf-16-le"), "line 1: this is not UTF-8"),
        ("g.csv", "en,de\ndoor,Tür\n".encode("cp1252"), "line 2: this is not UTF-8"),
        ("g.xlsx", b"PK", "a workbook is not read as a glossary; save .* CSV"),
        ("g.tmx", "<tmx/>", r"a \.tmx file is not read as a glossary"),
        ("g.txt", '{"door": "Tür",\n"a": "b"}', "JSON is not read"),
        ("g.xml", "<mtf><conceptGrp/></mtf>", "the root <mtf>, and not TBX"),
        ("g.tbx", "<martif><termEntry>\n<langSet/></termEntry></martif>", "line 2: <langSet> names no language"),
        ("g.csv", "", "has no terms"),
        ("g.csv", "door\nwindow\n", "has no terms"),
        ("g.csv", "en,de\n", "has no allowed term"),
        ("g.csv", "Term,Definition\ndoor,a way in\n", "line 1: 'Term' reads as a header"),
        ("g.csv", "Term [en],Description [en]\ndoor,a way in\n", "reads as a header"),
        ("g.csv", "ID,Ours,Theirs\n1,door,Tür\n", "line 1: 'ID' reads as a header"),
        ("g.csv", "Our words,2024\nEnglish,Elvish\ndoor,ando\n", "'English' reads as a header"),
        ("g.csv", "concept,language,term\n1,en,door\n1,de,Tür\n", "reads as a header"),
        ("g.csv", "1,door\n2,window\n", "no two columns of words"),
        ("g.csv", "door,the way into a house or a room,Tür\n", "reads as notes"),
        ("g.csv", "door,gate;Tür\n", "either ';' or ',' may separate"),
        ("g.csv", "en,de\ndoor,Tür\nwindow;Fenster\n", "line 3: it has ';' between its cells"),
        ("g.csv", "en,de\ndoor, sliding,Schiebetür\n", "line 2: 3 cells for 2 columns"),
        ("g.csv", 'en,de\n"door,Tür\nwindow,Fenster\n', "line 2: broken CSV"),
        ("g.csv", f"en,de\ndoor,{'Tür ' * 300}\n", "line 2: a term has over 1,000 characters"),
        ("g.csv", f"en,de\ndoor,{'Tür|' * 101}\n", "line 2: an entry has over 100 synonyms"),
        ("g.csv", "Tür,door\nFenster,window\nRechnung,invoice\n", "read as de and their translations as en"),
        ("g.csv", "en,de,Status\ndoor,Tür,OK\ndoor,Tor,Nie używać\n", "line 3: the status 'Nie używać' may allow"),
        ("g.csv", "en,de,Statut\ndoor,Tor,approved until 2019\n", "line 2: the status"),
        ("g.csv", "en,de,Usage\ndoor,Tor,never\n", "line 2: the status"),
        ("g.csv", "en,de,Approved\ndoor,Tor,nie\n", "line 2: 'nie' stands in a column of yes or no"),
        ("g.csv", "en,de,Translatable\ndoor,Tür,tak\n", "line 2: 'tak' stands in a column of yes or no"),
        ("g.csv", "English,German (old),German (new)\ndoor,Tor,Tür\n", "line 1: either 'German .old.' or 'German .new"),
        ("g.csv", "en,de-DE,German (new)\ndoor,Tor,Tür\n", "line 1: either 'de-DE' or"),
        ("g.csv", "Englisch,Deutsch,Deutsch (alt)\ndoor,Tür,Tor\n", "line 1: either 'Deutsch' or"),
        ("g.csv", "Source,Translation,New translation\ndoor,Tor,Tür\n", "line 1: either 'Translation' or"),
        ("g.csv", "en,de\nslid* door,Schiebetür\n", "line 2: .* before its end"),
        ("g.csv", "House,door,Tür\nHouse,roof,Dach\n", "line 1: .* may hold categories"),
        ("g.csv", "1,en,door\n1,de,Tür\n", "line 1: 'en' reads as a header"),
        ("g.csv", "en,fr\ndoor,porte\n", "has terms in en, fr, and the job is in en-de"),
        ("g.csv", "en,fr,de\ndoor,porte,\n,toit,Dach\n", "the job is in en-de, for which it has none"),
    ],
)
def test_what_cannot_be_read_surely_is_refused(read, name, content, message):
    with pytest.raises(JointQeError, match=f"{name}.*{message}"):
        read(content, name).between("en-de")


def test_script_counts():
    segment, terms = only_segment("zh.xlf"), read_glossary(str(CASES / "g-chinese.csv"))
    assert messages(terms.between(segment.lang), segment.src, segment.mt) == []
    for lang in ("en-zh_TW", "en-zh_Hant", "en-zh_HK"):
        assert messages(terms.between(lang), segment.src, segment.mt) == ["software should be 軟體"]


def test_another_script_never_serves(read):
    with pytest.raises(JointQeError, match="has terms in en, zh-Hans, and the job is in en-zh_TW"):
        read("English,Chinese (Simplified)\nsoftware,软件\n").between("en-zh_TW")


def test_an_empty_cell_is_filled_from_the_plain_language_and_never_from_another_region(read):
    terms = read("en,Portuguese (Portugal),Portuguese (Brazil),pt\nscreen,ecrã,tela,\nfile,ficheiro,,\ndoor,,,porta\n")
    assert terms.between("en-pt_BR") == {"screen": ["tela"], "door": ["porta"]}
    assert terms.between("en-pt_PT") == {"screen": ["ecrã"], "file": ["ficheiro"], "door": ["porta"]}


def test_a_job_between_two_locales_needs_a_column_for_each(read):
    assert read("en-GB,en-US\nlift,elevator\n").between("en_US-en_GB") == {"elevator": ["lift"]}
    with pytest.raises(JointQeError, match="for which it has none"):
        read("en,de\ndoor,Tür\n").between("en_US-en_GB")


@pytest.mark.parametrize("content", ["en,de\ngift,Geschenk\npoison,Gift\n", "de,en\nGeschenk,gift\nGift,poison\n"])
def test_with_no_languages_named_each_row_shows_the_direction(read, content):
    terms = read(content).between(None)
    assert messages(terms, "A gift for you.", "Ein Geschenk für dich.") == []
    assert messages(terms, "A gift for you.", "Ein Gift für dich.") == ["gift should be Geschenk"]
    assert messages(terms, "Das Gift ist tödlich.", "The gift is deadly.") == ["Gift should be poison"]


@pytest.mark.parametrize("content", ["en,de,fr\ndoor,Tür,porte\n", "term,de,fr\ndoor,Tür,porte\n"])
def test_three_languages_need_the_jobs(read, content):
    with pytest.raises(JointQeError, match="the job names no languages; give them with --lang"):
        read(content).between(None)


def test_dct_style_bans_a_deprecated_term():
    terms = read_glossary(str(CASES / "dct.tbx")).between("en-de")
    assert messages(terms, "New folder", "Neue Mappe") == ["Mappe is forbidden for folder, which should be Ordner"]


V2, V3 = ("martif", "termEntry", "langSet", "tig"), ("tbx", "conceptEntry", "langSec", "termSec")


def tbx(names, banned):
    root, entry, language, section = names
    return (
        f'<{root} xmlns:min="m"><text><body><{entry}>'
        f'<{language} xml:lang="EN-US"><{section}><term>door</term></{section}></{language}>'
        f'<{language} xml:lang="de"><{section}><term>\n T<hi>ü</hi>r </term><note>Obsolete in Bern.</note></{section}>'
        f"{banned}</{language}></{entry}></body></text></{root}>"
    )


@pytest.mark.parametrize(
    ("names", "banned"),
    [
        (V2, '<tig><term>Tor</term><termNote type="normativeAuthorization">supersededTerm</termNote></tig>'),
        (V2, '<tig><term>Tor</term><termNote type="forbidden">true</termNote></tig>'),
        (V2, '<tig><term>Tor</term><descripGrp><descrip type="Status">Do not use</descrip></descripGrp></tig>'),
        (V2, '<ntig><termGrp><term>Tor</term></termGrp><admin type="status">rejected</admin></ntig>'),
        (V2, "<tig><term>Tor</term><termStatus>notRecommended</termStatus></tig>"),
        (V3, '<termSec><term>Tor</term><termNote type="usageStatus">deprecatedTerm-admn-sts</termNote></termSec>'),
        (
            V3,
            "<termSec><term>Tor</term><termNoteGrp><min:usageStatus>obsolete</min:usageStatus></termNoteGrp></termSec>",
        ),
    ],
)
def test_each_way_in_which_tbx_bans_a_term(read, names, banned):
    assert read(tbx(names, banned), "g.tbx").between("en-de") == DOOR
    assert read(tbx(names, f"<{names[3]}><term>Tor</term></{names[3]}>"), "g").between("en-de") != DOOR


def test_tbx_may_be_utf_16(read):
    assert read(tbx(V3, "").encode("utf-16"), "g.tbx").between("en-de") == DOOR


@pytest.mark.parametrize(
    ("term", "src", "found"),
    [
        ("box", "Two BOXES, a box-lid, a toolbox, a boxer", ["BOXES", "box"]),
        (
            "sliding door",
            "sliding\u00a0 doors, sliding <b>door</b>, sliding {0} door",
            ["sliding\u00a0 doors", "sliding <b>door"],
        ),
        ("user's guide", "the user’s guide", ["user’s guide"]),
        ("<b>%d</b> doors", "{count} doors, all doors", ["{count} doors"]),
        ("ＰＣ", "a PC", ["PC"]),
        ("C++", "C++17, ABC++", ["C++"]),
        ("café", unicodedata.normalize("NFD", "Café cafe"), ["Cafe\u0301"]),
        ("cafe", unicodedata.normalize("NFD", "Café cafe"), ["cafe"]),
        ("软件", "安装软件包", ["软件"]),
        ("파일", unicodedata.normalize("NFD", "파일을"), [unicodedata.normalize("NFD", "파일")]),
    ],
)
def test_where_a_term_is_found(term, src, found):
    assert [finding.text for finding in findings({term: ["zz"]}, src, "-")] == found


def test_the_longest_term_wins_and_each_word_of_its_translation_may_be_inflected():
    terms = {"hard": ["hart"], "hard disk": ["feste Platte"], "hard disk drive bay": ["Schacht"]}
    assert messages(terms, "the hard disk drive", "der festen Platten") == []
    assert messages(terms, "the hard disk drive", "feste und harte Platte") == ["hard disk should be feste Platte"]


def test_only_untranslatable_terms_excuse_a_copy():
    glossary = Glossary({"SyncBox": ["SyncBox"], **DOOR})
    texts = "SyncBox 2, SyncBox", "SyncBox door", "Use SyncBox", "SyncBox now", "2"
    assert [glossary.leaves_untranslated(Plain.of(text)) for text in texts] == [True, False, False, False, False]


def test_twenty_thousand_terms_and_a_row_that_has_thousands(read):
    terms = read("en,de\n" + "".join(f"part x{n},das y{n}z\n" for n in range(20_000))).between("en-de")
    src = " ".join(f"part x{n}" for n in range(7000))
    mt = " ".join(f"das y{n}z" if n != 4321 else "y4321z" for n in range(7000))
    assert len(terms) == 20_000
    assert messages(terms, src, mt) == ["part x4321 should be das y4321z"]


@pytest.mark.parametrize("status", ["preferredTerm-admn-sts", "standardizedTerm-admn-sts", "legalTerm", "wycofany?"])
def test_a_tbx_status_is_known_or_refused(tmp_path, status):
    note = f'<termNote type="administrativeStatus">{status}</termNote>'
    sides = (f'<langSet xml:lang="{lang}"><tig><term>a</term>{note}</tig></langSet>' for lang in ("en", "de"))
    (path := tmp_path / "t.tbx").write_text(f"<martif><termEntry>{''.join(sides)}</termEntry></martif>")
    if status.endswith("?"):
        with pytest.raises(JointQeError, match="line 1: the status 'wycofany"):
            read_glossary(str(path))
    else:
        assert read_glossary(str(path)).between("en-de") == {"a": ["a"]}
