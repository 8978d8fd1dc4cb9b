"""A glossary knows words: their forms, their case, and which are forbidden."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from joint_qe import Segment
from joint_qe.documents.glossaries.opening import read_glossary
from joint_qe.documents.glossaries.terms import JobTerms
from joint_qe.rules.glossary import Glossary
from joint_qe.rules.rule import Subject
from joint_qe.text.searching import Searchable
from joint_qe.text.terms.grammars import GRAMMARS
from joint_qe.units import Unit


def found(terms, src, mt, lang="en-de"):
    terms = terms if isinstance(terms, JobTerms) else JobTerms(terms, tuple(lang.split("-")))
    return [(each.severity, each.message) for each in Glossary(terms).findings(Subject(Unit(Segment(src, mt))))]


def words(terms, src, lang="en-de"):
    """The source's words that are taken for terms."""
    return {message.partition(" should")[0]: severity for severity, message in found(terms, src, "-", lang)}


@pytest.fixture
def read(tmp_path):
    def read(content, name="g.csv"):
        (tmp_path / name).write_text(content)
        return read_glossary(str(tmp_path / name)).between("en-de")

    return read


@pytest.mark.parametrize(
    ("language", "term", "right", "wrong"),
    [
        ("fi", "käsi", "pese kädet", "pese kasvot"),
        ("fi", "pöytä", "työpöydällä", "pöly"),
        ("fi", "osoite", "osoitteen", "osasto"),
        ("fi", "yhteystiedot", "yhteystietoihin", "yhteydet"),
        ("et", "sild", "silla all", "silm"),
        ("hu", "tükör", "a tükröt", "a tüske"),
        ("tr", "kitap", "Kitabı aç", "Kitle"),
        ("tr", "ışık", "IŞIĞI AÇ", "işlem"),
        ("tr", "telefon numarası", "telefon numaranızı", "telefon rehberi"),
        ("pl", "okno", "pięć okien", "pięć oczu"),
        ("pl", "karta kredytowa", "na karcie kredytowej", "na karcie debetowej"),
        ("cs", "dům", "v domě", "v bytě"),
        ("ru", "папка", "пять папок", "папирус"),
        ("ru", "жёсткий диск", "на жестком диске", "на гибком диске"),
        ("uk", "ім'я", "без ім’я", "без назви"),
        ("de", "Baum", "zwei Obstbäume", "zwei Bauern"),
        ("de", "Tür", "die Haustüren", "natürlich"),
        ("de", "hinzufügen", "Fügen Sie es hinzu", "Fügen Sie es ein"),
        ("de", "herunterladen", "heruntergeladen", "hochgeladen"),
        ("de_AT", "löschen", "gelöscht", "gelöst"),
        ("nl", "brief", "twee brieven", "twee brillen"),
        ("sv", "bok", "två böcker", "två bord"),
        ("fr", "journal", "les journaux", "le jour"),
        ("fr", "nom de fichier", "les noms des fichiers", "le nombre de dossiers"),
        ("es", "luz", "las luces", "la lucha"),
        ("pt_BR", "botão", "os botões", "os bolos"),
        ("ro", "carte", "cărțile", "carne"),
        ("el", "μήνυμα", "των μηνυμάτων", "των μηνών"),
        ("ar", "الرسالة", "ورسالتك", "الرسم"),
        ("he", "חשבון", "בחשבונות", "מחשב"),
        ("hi", "कमरा", "कमरों में", "कमल"),
        ("id", "simpan", "menyimpan", "simpul"),
        ("ja", "開く", "ファイルを開きます", "ファイルを閉じます"),
        ("ko", "삭제하다", "파일을 삭제합니다", "파일을 제거합니다"),
        ("zh", "USB 设备", "连接USB设备", "连接USB装置"),
        ("vi", "an", "an toàn", "bàn anh"),
    ],
)
def test_a_translation_may_be_inflected_and_not_another_word(language, term, right, wrong):
    terms, lang = {"thing": [term]}, f"en-{language}"
    assert found(terms, "A thing", right, lang) == []
    assert found(terms, "A thing", wrong, lang) == [("error", f"thing should be {term}")]


def test_an_english_plural_is_the_term_and_a_participle_may_be():
    terms = {term: ["zz"] for term in ("city", "child", "shelf", "new", "organ", "hop", "delete", "term of use", "PC")}
    src = "Cities, children, shelves, news, organise, hoping, deleted, hopping, terms of use, PCs"
    assert words(terms, src) == {
        **dict.fromkeys(["Cities", "children", "shelves", "terms of use", "PCs"], "error"),
        **dict.fromkeys(["deleted", "hopping"], "warning"),
    }


@pytest.mark.parametrize(
    ("language", "term", "src", "taken"),
    [
        ("de", "Haus", "in Häusern, Haustier", {"Häusern": "error"}),
        ("ru", "жёсткий диск", "на жёстком диске", {"жёстком диске": "error"}),
        ("fi", "kaupunki", "kaupungin kauppa", {"kaupungin": "error"}),
        ("es", "casa", "casas, caso", {"casas": "error", "caso": "warning"}),
        ("hi", "कम", "कमीज़", {}),
    ],
)
def test_a_source_in_another_language_is_inflected_too(language, term, src, taken):
    assert words({term: ["zz"]}, src, f"{language}-en") == taken


@pytest.mark.parametrize("mark", ["&", "&amp;", "_", "~", "\u00ad"])
def test_an_access_key_does_not_hide_a_term(mark):
    terms = {"bookmark": ["Lesezeichen"], "save as": ["speichern unter"]}
    assert found(terms, f"Add book{mark}mark", "Favorit") == [("error", f"book{mark}mark should be Lesezeichen")]
    assert found(terms, f"Save {mark}as", "Sichern") == [("error", f"Save {mark}as should be speichern unter")]
    assert found(terms, "Save as bookmark", f"Lese{mark}zeichen speichern {mark}unter") == []


def test_capitals_count_in_an_acronym_or_a_name():
    terms = {"IT": ["EDV"], "Windows": ["Windows"], "Folder": ["Ordner"]}
    assert found(terms, "Close it and all windows", "Schließen Sie es und alle Fenster") == []
    assert found(terms, "IT, Windows, folder", "-") == [
        ("error", "IT should be EDV"),
        ("error", "Windows must stay untranslated"),
        ("error", "folder should be Ordner"),
    ]
    assert words(terms, "DO NOT OPEN IT") == {"IT": "warning"}


def test_terms_that_differ_by_case_keep_their_own_translations():
    terms = {"ON": ["EIN"], "on": ["auf"], "Turkey": ["Türkei"], "turkey": ["Truthahn"]}
    assert found(terms, "ON", "auf") == [("error", "ON should be EIN")]
    assert found(terms, "a turkey", "eine Türkei") == [("error", "turkey should be Truthahn")]


def test_a_translation_in_another_case_is_a_warning():
    terms = {"ON": ["EIN"], "iPhone": ["iPhone"]}
    assert found(terms, "iPhone: ON", "Iphone: Ein") == [
        ("warning", "iPhone should be written iPhone"),
        ("warning", "ON should be written EIN"),
    ]
    assert found(terms, "iPhone: ON", "IPHONE: EIN") == []
    assert found(terms, "Heating: ON", "Einstellung: AN") == [("error", "ON should be EIN")]


def test_a_list_typed_in_capitals_has_no_case_and_a_column_may_ask_for_it(read):
    terms = {f"WIDGET {letter}": ["DING"] for letter in "ABCDEFGHIJ"}
    assert (found(terms, "widget a", "Ding"), words(terms, "widget a")) == ([], {"widget a": "error"})
    terms = read("en,de,Case sensitive\nMay,Mai,yes\nMarch,März,no\n")
    assert list(words(terms, "You may march in May")) == ["march", "May"]


def test_a_name_takes_an_ending_and_no_other_change():
    assert found({"Toyota": ["Toyota"]}, "of Toyota", "Toyoty", "en-pl") == []
    assert found({"Explorer": ["Explorer"]}, "Explorer", "Explorador", "en-es") != []


@pytest.mark.parametrize(
    "cell", ["sich anmelden/einloggen", "sich anmelden / einloggen", "sich anmelden oder einloggen"]
)
def test_either_alternative_in_a_cell_will_do(read, cell):
    terms = read(f"en,de\nlog in,{cell}\n")
    assert [len(found(terms, "Log in", mt)) for mt in ("Sich anmelden", "Einloggen", "Eintreten")] == [0, 0, 1]


def test_the_longest_term_counts_wherever_it_begins():
    terms = {"file": ["zz"], "file system": ["zz"], "system administrator": ["zz"]}
    assert list(words(terms, "the file system administrator")) == ["file", "system administrator"]


def test_a_term_in_a_copied_address_is_left_alone():
    assert found({"help": ["Hilfe"]}, "See example.com/help.", "Siehe example.com/help.") == []
    assert found({"help": ["Hilfe"]}, "See help.", "Siehe help.") == [("error", "help should be Hilfe")]


def tbx(*sections):
    return f"<martif><termEntry>{''.join(sections)}</termEntry></martif>"


DOOR = '<langSet xml:lang="en"><tig><term>door</term></tig></langSet>'
NOT_TOR = '<tig><term>Tor</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>'


@pytest.mark.parametrize(
    "content",
    [
        "en,de,status\ndoor,Tür,preferred\ndoor,Tor,forbidden\n",
        "en,de,Forbidden\ndoor,Tür,no\ndoor,Tor,yes\n",
        "en,de,Forbidden translations\ndoor,Tür,Pforte; Tor\n",
        "en,de (do not use),de,fr\ndoor,Tor,Tür,porte\n",
        "en,de\ndoor,Tür; Tor (do not use)\n",
        tbx(DOOR, f'<langSet xml:lang="de"><tig><term>Tür</term></tig>{NOT_TOR}</langSet>'),
    ],
)
def test_a_forbidden_translation_is_an_error_even_beside_the_right_one(read, content):
    terms = read(content)
    assert found(terms, "A door or doors", "Eine Tür oder Tore") == [
        ("error", "Tore is forbidden for doors, which should be Tür")
    ]
    assert found(terms, "The door of the motor", "Die Tür des Motors") == found(terms, "A goal", "Ein Tor") == []


@pytest.mark.parametrize("content", ["en,de,Approved\ndoor,Tor,no\n", "en,de,Status\ndoor,Tor,inactive\n"])
def test_a_row_that_is_only_set_aside_forbids_nothing(read, content):
    assert found(read(content + "door,Tür,\n"), "A door", "Eine Tür im Tor") == []


def test_a_glossary_may_only_forbid(read):
    terms = read("en,de,status\ndoor,Tor,forbidden\n")
    assert [found(terms, "door", mt) for mt in ("Tor", "Tür")] == [[("error", "Tor is forbidden for door")], []]


@pytest.mark.parametrize(
    "content", ["en,de,status\n,Tor,forbidden\n", tbx(f'<langSet xml:lang="de">{NOT_TOR}</langSet>')]
)
def test_a_forbidden_word_with_no_source_term_is_forbidden_everywhere(read, content):
    assert found(read(content), "A goal", "Ein Tor") == [("error", "Tor is forbidden")]


def test_a_forbidden_word_is_right_for_another_term_or_inside_an_allowed_one(read):
    terms = read("en,de,Do not use\ndoor,Tür,Tor\ngate,Tor,\nemail,E-Mail,Mail\n")
    assert found(terms, "door, gate, email", "Tür, Tor, E-Mails") == []
    assert found(terms, "email", "E-Mail oder Mail") == [
        ("error", "Mail is forbidden for email, which should be E-Mail")
    ]


TEXT = st.text("abeinsT İßäя的タ한ाך0 -&_~*/()'\u0301\u00ad", min_size=1, max_size=12)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXT, TEXT, st.sampled_from(sorted(GRAMMARS)))
def test_a_term_that_is_kept_agrees_with_itself(term, other, language):
    assert found({term: [term]}, term, term, f"{language}-{language}") == []
    terms = JobTerms({term: [other]}, (language, language))
    for finding in Glossary(terms).findings(Subject(Unit(Segment(src := f"{other} {term}", other[::-1])))):
        assert finding.text
        assert src[finding.start : finding.end] == finding.text


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.text("ab", max_size=30), st.text("ab", min_size=1, max_size=4), st.sampled_from([0, 600]))
def test_an_index_finds_each_place(middle, part, padding):
    text = "a" * padding + middle + "c" * padding
    assert sorted(Searchable(text).places(part)) == [n for n in range(len(text)) if text.startswith(part, n)]
