"""Awkward text at the limit of a segment's length. With quadratic code, each of these would take minutes or more."""

import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from joint_qe.records import MAX_CHARACTERS, Segment
from joint_qe.rules.addresses import address_findings
from joint_qe.rules.numbers import RULE as NUMBER_RULE
from joint_qe.rules.rule import Subject
from joint_qe.text.alignment import align
from joint_qe.text.batching import Side
from joint_qe.text.loops import find_loop
from joint_qe.text.markup import Plain
from joint_qe.text.searching import Searchable
from joint_qe.text.sentences import aligned_groups, sentences
from joint_qe.text.words import lay_subwords, split_words
from joint_qe.units import Unit

CASES = Path(__file__).parents[1] / "cases"


def repeated(unit):
    return unit * (MAX_CHARACTERS // len(unit))


def numbers(src, mt):
    return NUMBER_RULE(Subject(Unit(Segment(src, mt))))


def test_the_groups_of_a_row_of_dots_hold_every_word_once():
    row = json.loads((CASES / "dots.jsonl").read_text())
    src, mt = Side.of(row["src"]), Side.of(row["mt"])
    groups = list(aligned_groups(src, mt))
    assert [word for _, words in groups for word in words] == list(range(len(mt.spans)))
    assert max(len(words) for _, words in groups) <= 360


@pytest.mark.parametrize("mark", [".", "!", "…", '."'])
def test_a_run_of_marks_ends_a_sentence_only_before_a_space(mark):
    run = repeated(mark)
    assert sentences(Side(f"Go{run}Now", [(0, 2), (len(run) + 2, len(run) + 5)], [])) == [range(2)]
    assert sentences(Side(f"Go{run} Now", [(0, 2), (len(run) + 3, len(run) + 6)], [])) == [range(1), range(1, 2)]


def test_only_a_mass_of_tiny_sentences_is_joined():
    assert len(sentences(Side.of("No! " * 50))) == 50
    assert len(sentences(Side.of("It rained all day. " * 2000))) == 2000
    assert len(sentences(Side.of(repeated("! ")))) < 2000


def test_a_changed_number_is_found_in_a_long_list():
    src = repeated("12,")[3:]
    assert [finding.text for finding in numbers(f"{src} 45", f"{src} 54")] == ["54"]


def test_a_finding_does_not_quote_a_huge_number_whole():
    found = numbers(repeated("7"), repeated("8; "))
    assert len(found) == MAX_CHARACTERS // 3
    assert len(found[0].message) < 100


def test_addresses_are_told_apart_among_thousands():
    addresses = [f"a{number}@b.de" for number in range(8000)]
    src, without_one = " ".join(addresses), " ".join(addresses[:4321] + addresses[4322:])
    assert [(found.side, found.text) for found in address_findings(src, without_one)] == [("src", "a4321@b.de")]
    assert [(found.side, found.text) for found in address_findings(without_one, src)] == [("mt", "a4321@b.de")]


@pytest.mark.parametrize("ending", ["", "}!}", "}}"])
def test_thousands_of_choices_that_no_runtime_would_read_are_text(ending):
    text = "{a,plural,other{" * 5000 + "{n, plural, one {a} other {b}}" + ending * 5000
    assert Plain.of(f"<b>Go</b> {text}").text == f"Go {text}"


def test_tags_may_nest_thousands_deep():
    assert Plain.of("<li><b>" * 6000 + "Go" + "</b></li>" * 6000).text == "Go"


def test_a_pile_of_marks_loses_none():
    side = Side.of(text := "e" + repeated("\u0301\u0316"))
    assert side.spans == [(0, len(text) - 1)]
    assert sorted(side.text) == sorted("é" + text[2:])


def test_a_row_of_flags_is_split_in_pairs():
    assert split_words(repeated("🇩🇪")) == [(start, start + 2) for start in range(0, MAX_CHARACTERS, 2)]


def test_a_loop_is_found_after_a_long_text_that_never_repeats():
    text = "".join(chr(code) for code in range(0x20000, 0x2A000) if unicodedata.category(chr(code)) == "Lo")
    assert find_loop("a", text) is None
    assert find_loop("a", text + "again " * 5) == (len(text), len(text) + 29)


def test_subwords_are_laid_on_a_long_text_around_those_that_it_lacks():
    words = [f"w{number}" for number in range(900)]
    text, subwords = " ".join(words), ["<unk>" if place % 50 == 7 else word for place, word in enumerate(words)]
    found = [span and text[slice(*span)] for span in lay_subwords(text, subwords)]
    assert found == [None if subword == "<unk>" else subword for subword in subwords]


def test_a_long_pair_is_aligned_in_parts():
    words = [f"{number % 1000:04}" for number in range(4000)]
    assert align([(["a"], ["a"]), (words, words)]) == [[(0, 0)], [(place, place) for place in range(4000)]]


@given(st.text("ab", max_size=30), st.integers(0, 80), st.text("abc", max_size=4))
def test_an_index_finds_what_reading_finds(middle, run, ending):
    text, part = "a" * 600 + middle + "b" * 600, "a" * run + ending
    assert (part in Searchable(text)) == (part in text)
