import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from joint_qe import Segment
from joint_qe.text.batching import Side, under_budget
from joint_qe.text.words import lay_subwords, lay_words, split_words, subwords_of_words

TEXTS = st.text(st.characters(codec="utf-8") | st.sampled_from(" e\u0301\u200d-.汉"), max_size=30)


def pieces(text, spans):
    return [span and text[span[0] : span[1]] for span in spans]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hi, you!", ["Hi", ",", "you", "!"]),
        ("'Don't' re-do 1,000.5,x--y.", ["'", "Don't", "'", "re-do", "1,000.5", ",", "x", "-", "-", "y", "."]),
        ("  e\u0301te\u0301\u00a0x ", ["e\u0301te\u0301", "x"]),
        ("他的GPU很好。", ["他", "的", "GPU", "很", "好", "。"]),
        ("これはテスト", ["こ", "れ", "は", "テスト"]),
        ("ok👩‍👩‍👧🇷🇴", ["ok", "👩‍👩‍👧", "🇷🇴"]),
        ("ශ්‍රී ලංකාව", ["ශ්‍රී", "ලංකාව"]),
        ("a\u200bb Sil\u00adbe", ["a", "b", "Sil\u00adbe"]),
    ],
)
def test_words(text, words):
    assert pieces(text, split_words(text)) == words


@given(TEXTS)
def test_words_are_in_order_and_cover_every_letter(text):
    spans = split_words(text)
    Segment(text, "", src_spans=spans)
    words = pieces(text, spans)
    assert not any(word[0].isspace() for word in words)
    assert [*filter(str.isalnum, "".join(words))] == [*filter(str.isalnum, text)]


@given(TEXTS)
def test_pretokenized_words_are_those_of_str_split(text):
    assert pieces(text, split_words(text, pretokenized=True)) == text.split()


@given(TEXTS)
def test_the_models_read_each_word_composed(text):
    side = Side.of(text)
    expected = [unicodedata.normalize("NFC", word) for word in pieces(text, side.given_spans)]
    assert pieces(side.text, side.spans) == expected


def test_tokenised_words_are_laid_over_raw_text():
    text = "He hadn't (STRASSE)."
    words = ["he", "hadn", "'t", "(", "Straße", ")", "."]
    assert pieces(text, lay_words(text, words)) == ["He", "hadn", "'t", "(", "STRASSE", ")", "."]
    assert lay_words(text, ["He", "had", "not"]) is None
    assert lay_words("…", [".", ".", "."]) is None


@pytest.mark.parametrize(
    ("text", "subwords", "found"),
    [
        ("It's well-known", "It &apos;s well @-@ kn@@ own", ["It", "'s", "well", "-", "kn", "own"]),
        ("A & B", "A &@@ amp; B", ["A", "&", "&", "B"]),
        ("Bonpos, if", "▁B on pos , ▁ ▁if", ["B", "on", "pos", ",", None, "if"]),
        ("one Ж two", "one <q> two</w>", ["one", None, "two"]),
    ],
)
def test_subwords_are_laid_over_raw_text(text, subwords, found):
    assert pieces(text, lay_subwords(text, subwords.split())) == found


def test_a_subword_belongs_to_every_word_that_it_overlaps():
    assert subwords_of_words([(0, 3), (3, 4), (5, 8), (9, 10)], [(0, 2), (2, 4), None, (4, 8)]) == [
        [0, 1],
        [1],
        [3],
        [],
    ]


@given(st.lists(st.integers(1, 40)), st.integers(1, 100))
def test_groups_keep_to_the_budget_and_lose_nothing(lengths, budget):
    groups = list(under_budget(lengths, budget))
    assert sorted(position for group in groups for position in group) == list(range(len(lengths)))
    assert all(len(group) == 1 or len(group) * max(lengths[p] for p in group) <= budget for group in groups)
