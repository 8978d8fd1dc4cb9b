"""Which parts of a text are placeholders."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from joint_qe.text.placeholders.finding import find_placeholders, syntax_of
from joint_qe.text.placeholders.table import GRAMMARS, PLATFORMS

PIECES = [
    *"%{}$:^|'#<>()[]*.,!=@-01 \nsdnLtxé",
    *(
        "%s",
        "%1$d",
        "%(a)s",
        "%#@a@",
        "%a%",
        "%{a}",
        "%1",
        "{0}",
        "{a}",
        "{}",
        "{{a}}",
        "$t(a)",
        "$ab",
        " :name",
        "file",
    ),
    *("{n, plural, ", "{g, select, ", "one {", "other {", "=1 {", "}}", "{0,choice,0#", "|1<", "[2,*]", "http://a/%20"),
    *("{ $n ->\n", "[one] ", "\n*[other] ", "\n}", "{ $n }", "{ -term }", "NUMBER(", "file"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def found(text, syntax=None):
    return [text[own.start : own.end] for own in find_placeholders(text, syntax)]


def read(text, placeholders, start, end):
    parts = []
    for own in placeholders:
        parts += [
            text[start : own.start],
            read(text, own.shown_placeholders, *own.shown) if own.shown else own.stand_in,
        ]
        start = own.end
    return "".join([*parts, text[start:end]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%1$s has %2$d, 100%%", ["%1$s", "%2$d", "%%"]),
        ("Took %dms, %.1fMB, %*d", ["%d", "%.1f", "%*d"]),
        ("%dx%d", ["%d", "%d"]),
        ("%(key)r in %(app)sinställningar", ["%(key)r", "%(app)s"]),
        ("On %1$tY, %,d", ["%1$tY", "%,d"]),
        ("%#@files@ by %@", ["%#@files@", "%@"]),
        ("Open %1, then %2.", ["%1", "%2"]),
        ("Hi %username%!", ["%username%"]),
        ("%{count} at %<price>.2f", ["%{count}", "%<price>.2f"]),
        ("{} {a.b!r} {0:N2} {n, number} {{ limit }}", ["{}", "{a.b!r}", "{0:N2}", "{n, number}", "{{ limit }}"]),
        ("$t(key) $name ${other}", ["$t(key)", "$name", "${other}"]),
        ("Pay ${amount}", ["{amount}"]),
        ("{ $name } in { -brand }", ["{ $name }", "{ -brand }"]),
        ("The :attribute, ^1", [":attribute", "^1"]),
        ("%d %B %Y", ["%d", "%B", "%Y"]),
    ],
)
def test_a_text_shows_its_own_syntax(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("5% off, 100%sure, 20 %off, 10%ige", "Bugün %5 ve %1,5 indirim", "US$5, $US5, $25, Ke$ha", "x^1 + 2^10"),
        *("https://example.com/a%20d%C3%A9%2Fs", "Note:this :ref:`x` :smile:", "{start|stop} {\\an8} {1>a<1}", "a | b"),
    ],
)
def test_prose_has_none(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "syntax", "expected"),
    [
        ("{n, plural, one {# file} other {# files of {who}}}!", None, "5 files of X!"),
        ("It''s '{a}' {b}", "icu", "It's {a} X"),
        ("{0,choice,0#none|1<{0,number} files}", None, "5 files"),
        ("{ $n ->\n  [one] a file\n *[other] { $n } files\n}.", None, "X files."),
        ("{{ n }} file of %user%|{{ n }} files of %user%", None, "X files of X"),
        ("{0} None|[1,*] :count files", None, "X files"),
        ("{{{a}}} {b:{c}}", "python-braces", "{X} X"),
    ],
)
def test_what_a_reader_sees(text, syntax, expected):
    assert read(text, find_placeholders(text, syntax), 0, len(text)) == expected


def test_a_translation_is_read_as_its_source_is():
    assert found("%{share} ve %1", syntax_of("{share}% and 1%")) == ["{share}"]
    assert found("%2 ve %1", syntax_of("%1 and %2")) == ["%2", "%1"]
    assert found("%s", syntax_of("%s", "no-printf")) == []


@given(texts)
def test_any_text_gives_placeholders_in_order_and_apart(text):
    def check(placeholders, start, end):
        for own in placeholders:
            assert start <= own.start < own.end <= end
            assert len(own.stand_in) <= 1
            if own.shown:
                assert own.start <= own.shown[0] <= own.shown[1] <= own.end
                check(own.shown_placeholders, *own.shown)
            start = own.end

    for syntax in (None, *GRAMMARS, *PLATFORMS):
        check(find_placeholders(text, syntax), 0, len(text))
