"""Web and e-mail addresses."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from joint_qe.rules.addresses import address_findings

PIECES = ["http://", "www.", "a", "B", "@", ".", "/", "(", ")", "[", "]", "-on", " ", "de", "&amp;", "e.g. ", "。"]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def found(src, mt):
    return [(finding.severity, finding.message) for finding in address_findings(src, mt)]


@pytest.mark.parametrize(
    ("src", "mt"),
    [
        ("See https://example.com/help.", "詳しくはhttps://example.com/helpをご覧ください。"),
        ("See www.example.com", "Katso www.example.com:sta"),
        ("On https://example.com/", "A https://Example.com-on"),
        ("[Help](https://example.com/a) is here", "[Ohje](https://example.com/a)ssa"),
        ("Run `https://example.com` now", "`https://example.com`을 실행"),
        ("https://example.com/?a=1&b=2", "https://example.com/?a=1&amp;b=2"),
        ("footer.contact_line", "Schreiben Sie an hilfe@example.com"),
    ],
)
def test_the_same_address_in_another_sentence_is_no_finding(src, mt):
    assert found(src, mt) == []


@pytest.mark.parametrize(
    ("expected", "given_address", "severity"),
    [
        ("help@example.com", "hilfe@example.com", "error"),
        ("https://example.com/Help", "https://example.com/help", "error"),
        ("https://example.com/Set_(maths)", "https://example.com/Set_(Mathe)", "error"),
        ("https://example.com/sign", "https://example.com/signup", "error"),
        ("https://example.com/en/help", "https://example.com/de/help", "warning"),
        ("https://en.example.org", "https://de.example.org", "warning"),
    ],
)
def test_a_changed_address_names_the_expected_one(expected, given_address, severity):
    message = f"{given_address} differs from the source's {expected}"
    assert found(f"Use {expected}.", f"Nutzen Sie {given_address}.") == [(severity, message)]


def test_an_example_may_be_a_local_one():
    assert [severity for severity, _ in found("e.g. jo@mail.com", "z. B. max@web.de")] == ["warning"]
    assert [found(src, "name@beispiel.de")[0][0] for src in ("name@example.com", "jo@mail.com")] == ["warning", "error"]


def test_a_translator_may_add_an_address_only_for_bug_reports():
    mt = "Fehler an %s, Übersetzungsfehler an de@example.org"
    assert [found(src, mt)[0][0] for src in ("Report bugs to %s", "Write to %s")] == ["warning", "error"]


@settings(max_examples=300, derandomize=True)
@given(texts, texts)
def test_any_text_agrees_with_itself_and_findings_lie_in_the_text(src, mt):
    assert found(src, src) == []
    for finding in address_findings(src, mt):
        assert finding.text == {"src": src, "mt": mt}[finding.side][finding.start : finding.end]
