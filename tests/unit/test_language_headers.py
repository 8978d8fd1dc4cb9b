"""Headers that name a language."""

import pytest

from joint_qe.language_pairs import language_of_header, split_header


@pytest.mark.parametrize(
    ("header", "tag"),
    [
        ("de_DE", "de_DE"),
        ("GER", "de"),
        ("zho_Hant", "zh-Hant"),
        ("Deutsch", "de"),
        ("Deutsch (Schweiz)", "de-CH"),
        ("German (Germany)", "de-DE"),
        ("German (de-DE)", "de-DE"),
        ("German (reviewed)", "de"),
        ("Ukrainian (uk)", "uk"),
        ("English (UK)", "en-GB"),
        ("English_United_States", "en-US"),
        ("Source (English)", "en"),
        ("Term [de-DE]", "de-DE"),
        ("Chinese (Simplified)", "zh-Hans"),
        ("Chinese (Traditional, Taiwan)", "zh-Hant-TW"),
        ("Chinese_PRC", "zh-CN"),
        ("中文（繁體）", "zh-Hant"),
        ("Portuguese (Brazil)", "pt-BR"),
        ("Portuguese (European)", "pt-PT"),
        ("Portugue\u0302s (Brasil)", "pt-BR"),
        ("Serbian (Latin)", "sr-Latn"),
        ("Spanish (Latin America)", "es-419"),
    ],
)
def test_a_header_keeps_its_script_and_region(header, tag):
    assert language_of_header(header) == tag


@pytest.mark.parametrize(
    "header", ["ID", "No.", "MT", "src", "Cat", "Gender", "Germany", "Polished", "German notes", "de_note", ""]
)
def test_an_ordinary_header_is_no_language(header):
    assert language_of_header(header) is None


def test_a_word_that_is_also_a_region_or_a_script_is_left_over():
    assert [split_header(f"German {word}") for word in ("MT", "symbol")] == [("de", ("mt",)), ("de", ("symbol",))]
