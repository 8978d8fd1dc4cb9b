import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import edit_distance
from nltk.translate import AlignedSent, IBMModel1

from joint_qe.text.alignment import align, ibm1
from joint_qe.training.datasets.post_edits import find_edits, hter

import tiny

WORDS = st.lists(st.sampled_from("abcd"), max_size=8)


@pytest.mark.parametrize(
    ("mt", "pe", "rate", "words", "gaps"),
    [
        ("a b c", "a b c", 0, "000", "0000"),
        ("a x c", "a b c", 1 / 3, "010", "0000"),
        ("a c", "a b c d", 2 / 4, "00", "011"),
        ("a x b", "a b", 1 / 2, "010", "0000"),
        ("A b", "a b", 0, "10", "000"),  # case costs no edit, and is still BAD
        ("d a b c", "a b c d", 1 / 4, "1000", "00001"),  # one shift, but the tags know no shifts
        ("x y z", "a", 1, "111", "0000"),
        ("", "a", 1, "", "1"),
    ],
)
def test_labels_by_hand(mt, pe, rate, words, gaps):
    edits = find_edits(mt.split(), pe.split())
    assert hter(mt.split(), pe.split()) == pytest.approx(rate)
    assert ["".join(str(int(tag)) for tag in tags) for tags in (edits.mt, edits.gaps)] == [words, gaps]


@given(WORDS, WORDS)
def test_the_ok_words_are_common_to_both_and_the_edits_are_fewest(mt, pe):
    edits = find_edits(mt, pe)
    kept = [[w for w, bad in zip(*side, strict=True) if not bad] for side in ((mt, edits.mt), (pe, edits.pe))]
    assert kept[0] == kept[1]
    assert max(sum(edits.mt), sum(edits.pe)) <= edit_distance(mt, pe) <= sum(edits.mt) + sum(edits.pe)
    assert sum(edits.mt) + sum(edits.gaps) <= edit_distance(mt, pe)


def test_ibm1_equals_nltks():
    # nltk counts a word that repeats in one sentence differently, so none does here.
    pairs = [[list(dict.fromkeys(text.split())) for text in pair] for pair in tiny.parallel(30)]
    table, expected = ibm1(pairs), IBMModel1([AlignedSent(target, source) for source, target in pairs], 5)
    for source, target, probability in zip(table.sources, table.targets, table.probabilities, strict=True):
        theirs = expected.translation_table[table.target_words[target]][table.source_words[source] or None]
        assert probability == pytest.approx(theirs, abs=1e-9)


def test_alignment_finds_the_lexicon_against_the_word_order():
    pairs = [(src.split(), mt.split()[::-1]) for src, mt in tiny.parallel(300)] + [([], ["a"]), (["a"], [])]
    links = align(pairs)
    right = [tiny.LEXICON[src[i]] == mt[j] for (src, mt), each in zip(pairs, links, strict=True) for i, j in each]
    assert sum(right) > 0.95 * sum(len(mt) for _, mt in pairs)
    assert links[-2:] == [[], []]
