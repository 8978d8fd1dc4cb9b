import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate import AlignedSent, IBMModel1
from scipy.stats import ortho_group

from joint_qe import JointQeError
from joint_qe.research.classical.bleu2vec import SharedSpace, Text, bleu2vec
from joint_qe.research.classical.dictionary import induce_dictionary, read_dictionary
from joint_qe.research.classical.embeddings import Embeddings, read_vectors, with_phrases
from joint_qe.research.classical.mapping import csls, fit_map, procrustes, unit
from joint_qe.research.classical.ngrams import Ngrams
from joint_qe.research.classical.quest import NAMES, Quest

import tiny

CORPUS = [(["a", "bb"], ["x", "y"]), (["a", "c"], ["x", "z"])]
SENTENCES = st.lists(st.sampled_from("abcd"), max_size=6)
VECTORS = {"a": (1, 0), "b": (0, 1), "x": (0.6, 0.8), "y": (0.8, 0.6), "p": (1, 0), "n": (-1, 0)}


def text(words, phrases=None):
    return Text(list(words), np.array([VECTORS[word] for word in words], float).reshape(-1, 2), phrases)


def test_the_language_model_by_hand():
    model = Ngrams.count([source for source, _ in CORPUS])
    # The base is 1/5. `a` is then (2 + 4/5) / 10 alone, (2 + .28) / 3 as a bigram and (2 + .76) / 3 as a trigram.
    assert model.logprob(["a", "bb"]) == pytest.approx(math.log(0.92 * 0.42 * 0.82))
    assert model.logprob(["new"]) == pytest.approx(math.log(0.08 / 9 * 0.28))


@given(st.lists(SENTENCES, min_size=1, max_size=6), SENTENCES)
def test_counts_equal_a_plain_loops(corpus, sentence):
    model = Ngrams.count(corpus)
    for n in (1, 2, 3):
        seen = [each[at : at + n] for each in corpus for at in range(len(each) - n + 1)]
        expected = [seen.count(sentence[at : at + n]) for at in range(len(sentence) - n + 1)]
        assert model.frequencies(sentence, n).tolist() == expected


def test_quartiles_split_the_uses_and_not_the_words():
    # Counts of 1, 2, 4, 6 and 7 reach 1, 3, 7, 13 and 20 uses.
    assert Ngrams.count([list("a" + "b" * 2 + "c" * 4 + "d" * 6 + "e" * 7)]).quartile_limits(1) == (4, 7)


def test_quests_17_features_by_hand():
    table = IBMModel1([AlignedSent(target, source) for source, target in CORPUS], 5).translation_table
    over = {
        (w, p): sum(table[target][w] > p for target in met)
        for w, met in (("a", "xyz"), ("bb", "xy"))
        for p in (0.2, 0.01)
    }
    features = dict(zip(NAMES, Quest.build(CORPUS)(["a", "bb", "?", "!"], ["x", "x", "."]), strict=True))
    assert features == pytest.approx(
        {
            "src_tokens": 4,
            "mt_tokens": 3,
            "src_token_length": 5 / 4,
            "src_logprob": math.log(0.92 * 0.42 * (0.08 / 4) * 0.08 * 0.28),
            "mt_logprob": math.log(0.92 * (0.28 / 4) * (0.08 / 2) * 0.28),
            "mt_occurrences": 3 / 2,
            "translations": (over["a", 0.2] + over["bb", 0.2]) / 4,
            "rare_translations": (over["a", 0.01] / 2 + over["bb", 0.01]) / 4,
            "1grams_q1": 1 / 4,
            "1grams_q4": 0,
            "2grams_q1": 1 / 3,
            "2grams_q4": 0,
            "3grams_q1": 0,
            "3grams_q4": 0,
            "src_seen": 2 / 4,
            "src_punctuation": 2,
            "mt_punctuation": 1,
        }
    )


def test_quests_top_quartile_by_hand():
    # `a b c` is in 2 of 12 lines, and the rest is seen once: so 1 is both limits, and 2 is above them.
    corpus = [(list("abc"), ["x"])] * 2 + [([f"{n}{word}" for word in "abc"], ["x"]) for n in range(10)]
    features = dict(zip(NAMES, Quest.build(corpus)(["a", "b", "c", "0a"], ["x"]), strict=True))
    assert [features[f"{n}grams_q4"] for n in (1, 2, 3)] == pytest.approx([3 / 4, 2 / 3, 1 / 2])


@pytest.mark.parametrize(
    ("src", "mt", "expected"),
    [
        ("aba", "aba", 1),
        ("a", "x", 0.6),
        ("a", "n", 0),
        ("a", "", 0),
        ("a", "aa", 1 / 2),  # a source word is matched once
        ("ab", "a", math.exp(1 - 2)),
        ("ab", "xy", math.sqrt(0.8 * 1)),  # x goes to b and y to a, and the bigrams' means point one way
        ("ab", "ax", math.sqrt((1 + 0.8) / 2 * 3 / math.sqrt(10))),
        ("ax", "yp", math.sqrt((1 + 0.96) / 2 * 7 / math.sqrt(50))),
    ],
)
def test_bleu2vec_by_hand(src, mt, expected):
    assert bleu2vec(text(src), text(mt)) == pytest.approx(expected)


def test_a_phrases_own_vector_takes_the_place_of_its_words():
    phrases = Embeddings(["x_y"], np.array([[1.0, 0.0]]))
    assert bleu2vec(text("ab"), text("xy", phrases)) == pytest.approx(math.sqrt(0.8 / math.sqrt(2)))


def test_only_frequent_runs_become_phrases_and_no_word_is_lost():
    sentences = [["new", "york", str(n)] for n in range(60)]
    joined = with_phrases(sentences, seed=0)
    assert {token for each in joined for token in each if "_" in token} == {"new_york"}
    assert ["_".join(each).split("_") for each in joined] == sentences


def test_csls_and_procrustes_by_hand():
    source, target = np.eye(2), np.array([[1, 0], [0.6, 0.8]])
    # The cosines are [[1, .6], [0, .8]], so the nearest neighbours have 1 and .8 on either side.
    assert csls(source, target, neighbours=1) == pytest.approx(np.array([[0, -0.6], [-1.8, 0]]))
    assert procrustes(source, np.array([[0, 2], [-3, 0]])) == pytest.approx(np.array([[0, 1], [-1, 0]]))


@pytest.mark.parametrize("seeded", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_the_map_recovers_a_planted_rotation_with_noise(seeded, seed):
    rng = np.random.default_rng(seed)
    source = unit(rng.normal(size=(500, 20)) * np.linspace(2, 0.5, 20) + rng.normal(size=20) / 2)
    rotation, order = ortho_group.rvs(20, random_state=rng), rng.permutation(500)
    target = unit(source @ rotation + rng.normal(scale=0.02, size=source.shape))[order]
    # Fewer pairs than dimensions, so the dictionary alone does not settle the map.
    dictionary = np.column_stack([order[:15], np.arange(15)])
    assert np.abs(procrustes(source[order[:15]], target[:15]) - rotation).max() > 0.1
    assert np.abs(fit_map(source, target, dictionary if seeded else None) - rotation).max() < 0.02


def test_a_dictionary_is_induced_from_parallel_text():
    corpus = [(src.split(), mt.split()[::-1]) for src, mt in tiny.parallel(200)]
    assert dict(induce_dictionary(corpus)) == tiny.LEXICON


def test_a_dictionary_the_wrong_way_round_is_refused():
    source, target = (Embeddings([word], np.ones((1, 1))) for word in ("cat", "katze"))
    with pytest.raises(JointQeError, match="put the source language first"):
        SharedSpace.build(source, target, [("katze", "cat")])


@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_vectors_are_read_with_or_without_a_header(tmp_path, header):
    (tmp_path / "v").write_text(f"{header}Cat 2 0 \r\ncat 0 1\n\nno\xa0break -5 0\n")
    vectors = read_vectors(tmp_path / "v", "utf-8")
    assert (vectors.words, vectors.vectors.tolist()) == (["cat", "no\xa0break"], [[1, 0], [-1, 0]])


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_vectors, "a 1 2\nb 1\n", "line 2: this is not a word and 2 numbers"),
        (read_vectors, "a 1 2\nb 1,5 2\n", "line 2: this is not a word"),
        (read_vectors, "a nan 2\n", "line 1: this is not a word"),
        (read_vectors, "0 300\n", "has no vectors"),
        (read_dictionary, "cat Katze\nice cream Eis\n", "line 2: 3 words"),
    ],
)
def test_bad_resources_get_the_line_and_the_mend(tmp_path, read, content, message):
    (tmp_path / "f").write_text(content)
    with pytest.raises(JointQeError, match=message):
        read(tmp_path / "f", "utf-8")
