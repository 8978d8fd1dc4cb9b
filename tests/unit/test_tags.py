"""Tags and links: what counts as one, and what a translation may do with it."""

from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from joint_qe.records import Segment
from joint_qe.rules.rule import Subject
from joint_qe.rules.tags import RULE
from joint_qe.text.tags import CLOSING, find_tags
from joint_qe.units import Unit

FILES = "{n, plural, one {<b>#</b> file} other {<b>#</b> files}}"


def findings(src, mt):
    return RULE(Subject(Unit(Segment(src, mt))))


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("Usage: cp <source> <dir>", []),
        ("<no title> <Ctrl> <yes/no> <key=value> List<String> --lang <lang>", []),
        ("if a <b and c> d", []),
        ("<https://example.com/> <me@example.com>", []),
        ("<title>Home</title>", ["<title>", "</title>"]),
        ("a<br>b<p>c", ["<br>", "<p>"]),
        ('<img alt="a > b"> <icon/>', ['<img alt="a > b">', "<icon/>"]),
        ("<a %(attrs)s>x</a> <color=#f00>y</color>", ["<a %(attrs)s>", "</a>", "<color=#f00>", "</color>"]),
        ("<0>x</0> <g1>", ["<0>", "</0>", "<g1>"]),
        ("{1>x<1} {biu>y<biu} {2}", ["{1>", "<1}", "{biu>", "<biu}"]),
        (r"{\an8}<v Anna Lee>Hi<00:01.500>", [r"{\an8}", "<v Anna Lee>", "<00:01.500>"]),
    ],
)
def test_what_is_a_tag(text, tags):
    assert [text[tag.start : tag.end] for tag in find_tags(text)] == tags


@pytest.mark.parametrize(
    ("src", "mt", "message"),
    [
        ("<b>a</b>", "<b>a", "</b> is missing from the translation"),
        ("<link>a</link>", "<link>a", "</link> is missing from the translation"),
        ("<p>a</p>", "<p><i>a</p>", "<i> is not in the source"),
        ("a", "a<br/>", "<br/> is not in the source"),
        ("{b>a<b}", "{b>a", "<b} is missing from the translation"),
        ("{1>a<1}", "<1}a{1>", "<1} is out of order: it should come after the tag that it closes"),
        (
            "<b><i>a</i></b>",
            "<b><i>a</b></i>",
            "</b> is out of order: the tag that was opened last should be closed first",
        ),
        ("<ul><li>a</li></ul>", "<li><ul>a</ul></li>", "<li> should be inside <ul>"),
        ('<a href="/help">a</a>', '<a href="/hilfe">a</a>', '<a href="/hilfe"> should have href="/help"'),
        ('<a href="%(u)s">a</a>', '<a href="„%(u)s“">a</a>', '<a href="„%(u)s“"> should have href="%(u)s"'),
        ('<a href="u">a</a>', "<a href=“u”>a</a>", '<a href=“u”> should have href="u"'),
        ('<a href="u">a</a>', "<a>a</a>", '<a> should have href="u"'),
        ('<p class="note">a</p>', '<p class="Notiz">a</p>', '<p class="Notiz"> should have class="note"'),
        ('<img alt="Cat">', '<img Text="Katze">', '<img Text="Katze"> should have alt="Cat"'),
        ("<b>a</b>", '<b onclick="x">a</b>', """<b onclick="x"> has onclick, which the source's tag has not"""),
        ('<g id="1">a</g><g id="2">b</g>', 'a</g><g id="2">b</g>', '<g id="1"> is missing from the translation'),
        ('<x id="1"/>', '<x id="1"/><x id="1"/>', '<x id="1"/> may not be repeated'),
        (
            '<bpt id="1"/>a<ept/>',
            '<ept/>a<bpt id="1"/>',
            "<ept/> is out of order: it should come after the code that it ends",
        ),
        (
            FILES,
            "{n, plural, one {<b>#</b> a} few {<b># b} other {<b>#</b> c}}",
            "</b> is missing from the translation",
        ),
        ("[help](/help)", "[Hilfe](/hilfe)", "[Hilfe](/hilfe) should lead to /help"),
        ("[![a](a.png)](/b)", "[![a](a.png)](/c)", "[![a](a.png)](/c) should lead to /b"),
        ("[a](#top)", "[a] (#top)", "[a](#top) is missing from the translation, or broken; write it as [text](#top)"),
        (
            "[a]({url})",
            "[a]（{url}）",
            "[a]({url}) is missing from the translation, or broken; write it as [text]({url})",
        ),
    ],
)
def test_a_fault_is_one_error_that_says_what_was_expected(src, mt, message):
    assert [(found.severity, found.message) for found in findings(src, mt)] == [("error", message)]


@pytest.mark.parametrize(
    ("src", "mt"), [("<b>a</b> b", "<b></b>a b"), ("a<br>b", "a<br>b<br>c"), ("<p>a</p>", "<p><i>a</i></p>")]
)
def test_what_only_looks_wrong_is_a_warning(src, mt):
    assert {found.severity for found in findings(src, mt)} == {"warning"}


@pytest.mark.parametrize(
    ("src", "mt"),
    [
        ("Usage: backup <folder>", "Aufruf: backup <Ordner>"),
        ("<b>a</b> <i>b</i>", "<i>b</i> <B>a</B>"),
        ("<b><i>a</i></b>", "<i><b>a</b></i>"),
        ("a<br>b", "a<br />b"),
        ("<ul><li>a<li>b</ul>", "<ul><li>b<li>a</ul>"),
        ("a</b> b <b>c", "a</b> <b>c b"),
        ('<a href="/a">a</a> <a href="/b">b</a>', "<a href='/b'>b</a> <a  href=/a>a</a>"),
        ('<a href="/a?b&amp;c" title="Help">a</a>', '<a title="Hilfe" href="/a?b&c" lang="de">a</a>'),
        ('<a href="%s">%s</a>', '<a href="%1$s">%2$s</a>'),
        ('<a href="{{ url }}">a</a>', r"<a href=\"{{url}}\">a</a>"),
        ('<input type="submit" value="Go">', '<input type="submit" value="Los">'),
        ("<g:x id=a example=Google Autofill>%s</g:x>", "<g:x id=a example=Autocompletar de Google>%s</g:x>"),
        ("1st %s", "1<sup>er</sup> <bdi>%s</bdi>"),
        ('<pc id="1">a</pc>', '<sc id="1"/>a<ec startRef="1"/>'),
        ('<bx id="1"/>a<ex id="1"/><bx id="2"/>b<ex id="2"/>', '<bx id="1"/>a<bx id="2"/><ex id="1"/>b<ex id="2"/>'),
        (FILES, "{n, plural, one {<b>#</b> a} few {<b>#</b> b} many {<b>#</b> c} other {<b>#</b> d}}"),
        (FILES, "<b>{n}</b> 件"),
        ("{n, plural, =0 {None} other {<b>#</b>}}", "{n, plural, =0 {Keine} other {<b>#</b>}}"),
        ("<b>{count}</b> file|<b>{count}</b> files", "<b>{count}</b> 件"),
        (r"{\an8}<v Anna>Hi", "<v Anne>Hallo"),
        ('[help](/help "Help") [b](/b)', '[b](/b) [Hilfe](/help "Hilfe")'),
        ("rows[i](value) and [file](s)", "rows[i](Wert) und [Datei](en)"),
    ],
)
def test_what_a_translation_may_do(src, mt):
    assert findings(src, mt) == []


class Oracle(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_endtag(self, tag):
        self.tags.append((tag, None))


ATTRIBUTES = st.sampled_from(["", ' href="a b"', " id='x>y'", " CLASS=c", ' href = "a&amp;b"\n data-x="<"'])
HTML = st.recursive(
    st.sampled_from(["a", " 1 < 2 ", "<br>", "3 > 2"]),
    lambda inner: st.builds(
        lambda name, attributes, parts: f"<{name}{attributes}>{''.join(parts)}</{name}>",
        *(st.sampled_from(["a", "B", "li", "my-tag"]), ATTRIBUTES, st.lists(inner, max_size=3)),
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(HTML, st.data())
def test_html_is_read_as_the_standard_library_reads_it_and_any_lost_tag_is_found(text, data):
    tags = find_tags(text)
    assert [(tag.name, None if tag.kind == CLOSING else tag.attributes) for tag in tags] == Oracle(text).tags
    if tags:
        lost = data.draw(st.sampled_from(tags))
        assert [found.is_error for found in findings(text, text[: lost.start] + text[lost.end :])] == [True]
