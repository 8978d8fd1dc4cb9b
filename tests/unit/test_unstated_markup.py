"""Markup that only the source shows, and sources that are keys, with every rule on."""

import pytest

from joint_qe.records import Segment
from joint_qe.rules.checker import Checker
from joint_qe.units import Constraints, PluralForm, Unit

GUESTS = "{n, plural, offset:1 one {{a} and one more} other {{a} and # more}}"
GAESTE = "{n, plural, offset:1 one {{a} und noch einer} other {{a} und # weitere}}"


def found(src, mt, lang="en-de", checker=None, constraints=None, **fields):
    unit = Unit(Segment(src, mt, lang=lang, **fields), constraints=constraints or Constraints())
    return sorted({own.rule + "?" * (not own.is_error) for own in (checker or Checker()).findings(unit)})


@pytest.mark.parametrize(
    ("src", "right", "wrong", "rule"),
    [
        ("Order :id was paid", "Auftrag :id ist bezahlt", "Der Auftrag ist bezahlt", "placeholder"),
        (":Attribute is required", "Feld :attribute fehlt", "Das Feld fehlt", "placeholder"),
        ("Welcome :userName", "Hallo :userName", "Hallo :benutzerName", "placeholder"),
        ("Check :line1 again", "Prüfe :line1 erneut", "Prüfe erneut", "placeholder"),
        ("Allow $(PRODUCT_NAME)", "$(PRODUCT_NAME) erlauben", "$(PRODUKTNAME) erlauben", "placeholder"),
        ("Quit %PRODUCTNAME", "%PRODUCTNAME beenden", "%PRODUKTNAME beenden", "placeholder"),
        ("%ims delay", "%i ms Verzögerung", "ms Verzögerung", "placeholder"),
        ("%upx wide", "%u px breit", "px breit", "placeholder"),
        ("%.2fsecs delay", "%.2f s Verzögerung", "s Verzögerung", "placeholder"),
        ("%ldbytes read", "%ld Bytes gelesen", "Bytes gelesen", "placeholder"),
        ("Due {d, date, short}", "Fällig {d, date, yMMMd}", "Fällig {d, date, kurz}", "placeholder"),
        (GUESTS, GAESTE, GAESTE.replace("offset:1 ", ""), "placeholder?"),
        ('<a href="/a/b">Help</a>', '<a href=" /a/b ">Hilfe</a>', '<a href="/a/ b">Hilfe</a>', "tag"),
        ('<b style="top: 0">Go</b>', '<b style="top:0">Los</b>', '<b style="t op: 0">Los</b>', "tag"),
        ("Be [b]bold[/b]", "Sei [b]mutig[/b]", "Sei [b]mutig", "tag"),
        ("[url=/help]Help[/url]", "[url=/help]Hilfe[/url]", "[url=/hilfe]Hilfe[/url]", "tag"),
    ],
)
def test_only_the_wrong_translation_is_reported(src, right, wrong, rule):
    assert (found(src, right), found(src, wrong)) == ([], [rule])


@pytest.mark.parametrize(
    ("src", "mt", "lang"),
    [
        ("Great :DD", "Super", "en-de"),
        ("Use rows[i] or [/s]", "Nimm Zeilen[k] oder [/u]", "en-de"),
        ("100%SECURE", "Zu 100 % sicher", "en-de"),
        ("Pay {n, number, euros}", "Zahle {n, number, euros}", "en-de"),
        ("%d person|%d people", "%d человек|%d человека|%d человек", "en-ru"),
    ],
)
def test_what_only_looks_faulty_passes(src, mt, lang):
    assert found(src, mt, lang) == []


@pytest.mark.parametrize(
    ("numbers", "expected"), [((1,), []), ((0, 1), ["placeholder?"]), ((2, 3, 4), ["placeholder"])]
)
def test_a_form_for_several_numbers_must_show_its_own(numbers, expected):
    constraints = Constraints(plural=PluralForm("1", "%d files", numbers))
    assert found("%d files", "soubory", "en-cs", constraints=constraints) == expected


@pytest.fixture
def checker(tmp_path):
    (tmp_path / "terms.csv").write_text("en,de\ncart,Korb\nbookmark,Lesezeichen\n", encoding="utf-8")
    return Checker(str(tmp_path / "terms.csv"), compares_rows=True)


@pytest.mark.parametrize("key", ["cart.help_text", "cart.404.title", "CART_TOTAL"])
def test_nothing_is_compared_with_a_key(checker, key):
    assert found(key, 'Siehe <a href="/x">Hilfe</a> für %s in 30 Tagen.', checker=checker) == []
    assert found(key, "", checker=checker) == ["untranslated"]


def test_a_source_that_is_its_own_name_may_be_a_key():
    assert found("cart-total", "<b>Summe</b> {sum}", context="cart-total") == []
    assert found("cart-total", "<b>Summe</b> {sum}") == ["placeholder", "tag"]


def test_a_word_with_an_access_key_is_no_key(checker):
    assert found("Book_mark", "_Favorit", checker=checker) == ["glossary"]


def test_a_capital_shows_that_an_unnamed_code_is_a_block(checker):
    src, mt = '<g id="1">Your cart</g><g id="2">Pay</g>', '<g id="1">Ihre Tasche</g><g id="2">Zahlen</g>'
    assert found(src, mt, checker=checker) == ["glossary"]


@pytest.mark.parametrize(
    ("ids", "expected"), [(("btn.close", "map.close"), []), (("seg_1", "seg_2"), ["inconsistent?"])]
)
def test_an_id_of_words_is_a_context(checker, ids, expected):
    found("Close", "Schließen", checker=checker, id=ids[0])
    assert found("Close", "Nah", checker=checker, id=ids[1]) == expected


def test_a_number_is_checked_in_every_branch():
    src = "{n, plural, =0 {Wait 30 days} one {1 cat for 45 days} other {# cats for 45 days}}"
    mt = "{n, plural, =0 {Warte 30 Tage} one {# Katze, 45 Tage} =12 {12 Katzen, 45 Tage} other {# Katzen, 45 Tage}}"
    assert found(src, mt) == []
    assert found(src, mt.replace("30", "60")) == found(src, mt.replace("45", "54", 1)) == ["number"]


@pytest.mark.parametrize(("lang", "expected"), [("en-de", []), ("en-is", ["tag"])])
def test_angulars_branch_for_one_number_need_not_show_it(lang, expected):
    src = '{VAR_PLURAL, plural, other {<x id="INTERPOLATION"/> items}}'
    mt = '{VAR_PLURAL, plural, one {ein Artikel} other {<x id="INTERPOLATION"/> Artikel}}'
    assert found(src, mt, lang) == expected  # Icelandic `one` also serves 21


@pytest.mark.parametrize(("mt", "expected"), [("%[2]d in %[1]v", []), ("Nur %v", ["placeholder"])])
def test_gos_verbs(mt, expected):
    assert found("%v has %d", mt, constraints=Constraints(syntax="go-printf")) == expected
