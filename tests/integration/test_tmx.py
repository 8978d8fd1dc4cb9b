"""TMX in and out: its languages, missing translations and filtering. lxml reads what we write."""

import pytest
from lxml import etree

from joint_qe import JointQeError
from joint_qe.documents.opening import open_document
from joint_qe.rules.checker import Checker

from xml_jobs import CASES, annotated, filtered, rows, saved, texts


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def memory(*units):
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'
    body = "".join(f"<tu>{''.join(variant.format(*each) for each in unit.items())}</tu>" for unit in units)
    return saved("a.tmx", f'<tmx version="1.4"><header srclang="en"/><body>{body}</body></tmx>')


def languages(content):
    return [unit.xpath("tuv/@xml:lang") for unit in etree.fromstring(content).iter("tu")]


@pytest.mark.parametrize(
    ("lang", "chosen"), [("en-zh_Hant", "zh_TW"), ("en-zh_HK", "zh_TW"), ("en-zh_Hans", "zh_CN"), ("en-zh", "zh_CN")]
)
def test_the_script_chooses_the_chinese(lang, chosen):
    assert [row.lang for row in rows(CASES / "zh.tmx", lang=lang)] == [f"en-{chosen}"] * 2


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("en-pt_PT", ["ecrã", "equipa"]),
        ("en-pt_AO", ["ecrã", "equipa"]),
        ("en-pt_BR", ["tela", "trem"]),
        ("en-pt", ["tela", "trem", "equipa"]),
    ],
)
def test_a_unit_that_lacks_the_region_offers_no_other(lang, expected):
    path = memory(
        {"en": "screen", "pt-BR": "tela", "pt-PT": "ecrã"},
        {"en": "train", "pt": "trem"},
        {"EN": "team", "PT-pt": "equipa"},
    )
    assert [row.mt for row in rows(path, lang=lang)] == expected


@pytest.mark.parametrize("lang", ["en-fr", "fr-de", "en-zh_Hant"])
def test_a_lang_that_the_file_lacks_is_refused(lang):
    with pytest.raises(JointQeError, match=f"a.tmx: its languages are de, en, zh-CN, and --lang says {lang}; "):
        rows(memory({"en": "door", "de": "Tür", "zh-CN": "门"}), lang=lang)


@pytest.mark.parametrize("lang", [None, "en-de"])
def test_an_empty_or_missing_translation_is_a_row_and_gets_its_properties(lang):
    path = memory({"en": "door", "de": ""}, {"en": "wall"}, {"de": "Dach"})
    assert texts(path, lang=lang) == [("1", "door", ""), ("2", "wall", "")]
    copy = annotated(path, lang=lang)
    empty, missing, _ = etree.fromstring(copy).iter("tu")
    assert [child.tag for child in empty[1]] == ["prop"] * 3 + ["seg"]
    assert [child.tag for child in missing] == ["prop"] * 3 + ["tuv"]
    mended = copy.replace(b"wall</seg></tuv>", b'wall</seg></tuv><tuv xml:lang="de"><seg>Wand</seg></tuv>')
    unit = etree.fromstring(annotated(saved("b.tmx", mended), lang=lang)).findall(".//tu")[1]
    assert unit.xpath(".//prop[@type='x-joint-qe-decision']/text()") == ["accept"]


def test_a_variant_without_a_segment_is_an_empty_translation():
    content = '<tmx><body><tu><tuv lang="en"><seg>door</seg></tuv><tuv lang="de"/></tu></body></tmx>'
    assert etree.fromstring(annotated(saved("a.tmx", content))).xpath("//tuv[2]/prop[2]/text()") == ["review"]


def test_filter_leaves_each_unit_its_source_and_a_translation():
    path = memory({"en": "a", "de": "BAD", "fr": "bon"}, {"en": "b", "de": "BAD", "fr": "BAD"}, {"en": "c"})
    assert languages(filtered(path)) == [["en", "fr"]]
    assert languages(filtered(memory({"en": "BAD", "de": "gut", "fr": "bon"}), lang="de-en")) == [["en", "fr"]]
    assert languages(filtered(memory({"en": "a", "de": "BAD"}))) == []


def test_a_property_that_a_person_has_changed_stays():
    once = annotated(memory({"en": "door", "de": "BAD"}))
    answered = once.replace(b">review<", b">fine, says Ann<").replace(b"]</prop>", b"] Ann: no</prop>")
    twice = annotated(saved("b.tmx", answered))
    ours = etree.fromstring(once).xpath("//prop/text()")
    assert etree.fromstring(twice).xpath("//prop/text()") == ["fine, says Ann", f"{ours[2]} Ann: no", *ours]
    assert annotated(saved("b.tmx", twice)) == twice


@pytest.mark.parametrize(
    ("written", "read"),
    [("&#xB;", " "), ("&#11;", " "), ("&#1;", "\t"), ("\x1e", " "), ("&#xD83D;&#xDE00;", "😀"), ("&#55357;", " ")],
)
def test_a_character_that_xml_forbids_is_read_and_kept(written, read, caplog):
    path = memory({"en": f"a{written}b&#233;", "de": f"c{written}d"})
    assert texts(path) == [("1", f"a{read}bé", f"c{read}d")]
    assert "characters that XML forbids" in caplog.text
    assert f"accept</prop><seg>c{written}d</seg>".encode() in annotated(path)


def findings_of_two(first, second):
    """Each is the rest of a start tag, and what follows it."""
    unit = '<tu{}<tuv xml:lang="en"><seg>Open</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'
    body = unit.format(first, "Öffnen") + unit.format(second, "Geöffnet")
    document = open_document(saved("a.tmx", f'<tmx version="1.4"><header srclang="en"/><body>{body}</body></tmx>'))
    checker = Checker(compares_rows=True)
    return [(own.rule, own.severity) for unit in document.units() for own in checker.findings(unit)]


@pytest.mark.parametrize(
    "opening",
    ['><prop type="x-context-pre">{}</prop>', '><prop type="prev">{}</prop>', ' tuid="shop.{}">', "><note>{}</note>"],
)
def test_another_context_may_have_another_translation(opening):
    assert findings_of_two(opening.format("menu"), opening.format("status")) == []
    assert findings_of_two(opening.format("menu"), opening.format("menu")) == [("inconsistent", "warning")]


@pytest.mark.parametrize("opening", [' tuid="{}">', '><prop type="x-LastUsedBy">{}</prop>'])
def test_record_keeping_is_no_context(opening):
    assert findings_of_two(opening.format(1), opening.format(2)) == [("inconsistent", "warning")]


def test_a_note_may_turn_a_rule_off():
    assert findings_of_two(*["><note>qe-ignore: inconsistent</note>"] * 2) == []
