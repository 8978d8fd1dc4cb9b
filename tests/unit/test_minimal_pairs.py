"""`prepare pairs`, on a toy language whose every word has one known translation."""

import random
from itertools import groupby

import pytest
import torch
import transformers as tf

from joint_qe.cli import main
from joint_qe.training.datasets.prepared import read_split
from joint_qe.training.datasets.synthetic import removals
from joint_qe.training.datasets.synthetic.contrasts import between, contrast, replacing
from joint_qe.training.datasets.synthetic.entries import read_entries, source_key
from joint_qe.training.datasets.synthetic.masked_words import FluentWords, WordProposer
from joint_qe.training.datasets.synthetic.material import Drawer, Material
from joint_qe.training.datasets.synthetic.minimal_pairs import KINDS
from joint_qe.training.datasets.synthetic.swaps import replacing_english

import tiny
from toy_corpora import ADJECTIVES, NOUNS, in_english, translated, write_corpora

ONE_WORD_KINDS = ("city", "country", "day", "month", "unit", "currency", "colour", "number", "opposite", "near-string")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_corpora(tmp_path_factory.mktemp("corpora"))


def prepare(root, output, *flags):
    return main(["prepare", "pairs", "--from", str(root), "-o", str(output), "--masked-words", "0", *flags])


@pytest.fixture(scope="module")
def splits(root):
    flags = "--rows", "1200", "--without-languages", "da", "--without-kinds", "chatbot"
    assert prepare(root, root / "data", *flags) == 0
    return {split: read_split(root / "data", split) for split in ("train", "valid", "test")}


def groups_of(rows):
    return [list(run) for _, run in groupby(rows, lambda row: (row.segment.id, row.segment.lang))]


def both_in_english(row):
    src, mt = row.segment.lang.split("-")
    return in_english(row.segment.src, src), in_english(row.segment.mt, mt)


def test_every_kind_is_made_and_what_is_held_out_stays_out_of_training(splits):
    kinds = {split: {row.segment.system for row in rows} for split, rows in splits.items()}
    assert kinds["train"] == {"original", *KINDS} - {"chatbot", "fluent-word"}
    assert "chatbot" in kinds["valid"] | kinds["test"]
    assert {row.segment.lang for row in splits["train"]} == {"en-de", "de-en", "en-fr", "fr-en", "de-fr", "fr-de"}
    assert "en-da" in {row.segment.lang for row in splits["test"]}
    danish = {translated(word, "da") for word in NOUNS + ADJECTIVES}
    assert not any(word in row.segment.mt for row in splits["train"] for word in danish)


def test_no_english_source_is_in_two_splits(splits):
    train, valid, test = (
        {source_key(row.segment.src) for row in rows if row.segment.lang.startswith("en-")} for rows in splits.values()
    )
    assert min(len(valid), len(test)) > 5
    assert len(train | valid | test) == len(train) + len(valid) + len(test)


def test_a_group_has_its_right_rows_first_and_an_id_of_its_own(splits):
    groups = groups_of(splits["train"])
    assert len({group[0].segment.id for group in groups}) == len(groups)
    for group in groups:
        right = [row for row in group if row.segment.system == "original"]
        assert group[: len(right)] == right
        assert 1 <= len(right) < len(group) <= 4
        assert min(row.labels.quality_100 for row in right) > max(row.labels.quality_100 for row in group[len(right) :])


def test_a_right_row_says_the_same_on_both_sides_and_a_wrong_one_does_not(splits):
    for row in splits["train"]:
        if not any(word.isupper() and len(word) == 3 for word in row.segment.src.split()):  # brands are not translated
            src, mt = both_in_english(row)
            assert (src == mt) == (row.segment.system == "original"), row


def test_a_span_covers_the_changed_word_and_no_other(splits):
    checked = set()
    for row in splits["train"]:
        src, mt = (text.rstrip(".").replace(",", " ").split(" ") for text in both_in_english(row))
        if row.segment.system in (*ONE_WORD_KINDS, "gender", "figure") and len(src) == len(mt) > 2:
            if {"NFC", "USB"} & set(row.segment.src.split()):
                continue
            (span,) = row.labels.error_spans
            changed = [ours for ours, theirs in zip(mt, src, strict=True) if ours != theirs]
            assert [both_in_english(row)[1][span.start : span.end]] == changed, row
            checked.add(row.segment.system)
    assert checked == {*ONE_WORD_KINDS, "gender", "figure"}


def test_a_span_covers_what_one_side_lacks(splits):
    sides = set()
    for row in splits["train"]:
        if row.segment.system in ("dropped-word", "dropped-clause"):
            (span,) = [*row.labels.error_spans, *row.labels.omission_spans]
            longer, shorter = both_in_english(row)[:: 1 if span.side == "src" else -1]
            assert source_key(longer[: span.start] + longer[span.end :]) == source_key(shorter), row
            assert "  " not in shorter
            sides.add((row.segment.system, span.side))
    assert len(sides) == 4


def test_synonyms_are_never_a_wrong_row(splits):
    strings = [both_in_english(row) for row in splits["train"] if row.segment.system.endswith("-string")]
    verbs = {frozenset((src.split()[0], mt.split()[0])) for src, mt in strings if src.split()[1:] == mt.split()[1:]}
    assert frozenset(("Print", "Delete")) in verbs
    assert frozenset(("Remove", "Delete")) not in verbs


def test_the_seed_decides_the_rows(root, tmp_path):
    for name, seed in (("first", "1"), ("again", "1"), ("other", "2")):
        assert prepare(root, tmp_path / name, "--rows", "60", "--seed", seed) == 0
    first, again, other = ((tmp_path / name / "train.jsonl").read_text() for name in ("first", "again", "other"))
    assert first == again != other


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--without-kinds", "color"], "--without-kinds"),
        (["--without-languages", "dk"], "has no translations into dk; choose from da de fr"),
        (["--groups"], "prepare pairs takes no such option"),
    ],
)
def test_a_mistaken_flag_is_refused(root, tmp_path, capsys, flags, message):
    assert prepare(root, tmp_path, *flags) != 0
    assert message in capsys.readouterr().err


def test_placeholders_look_as_the_model_reads_them(tmp_path):
    row = {"lang": "en-de", "src": "Move %d files to <b>%1$s</b>", "mt": "%d Dateien nach {0} verschieben"}
    tiny.write_jsonl(tmp_path / "parallel/app.jsonl", [row | {"domain": "software", "doc": "files/move"}])
    tiny.write_jsonl(tmp_path / "lexicon/cldr.jsonl", [])
    (entry,) = read_entries(tmp_path)
    assert entry.texts == {"en": "Move 5 files to X", "de": "5 Dateien nach X verschieben"}


def test_each_version_of_a_side_is_as_often_right_as_wrong():
    rng, src, mt = random.Random(0), replacing("a red car", (2, 5), "blue"), replacing("rotes Auto", (0, 5), "blaues")
    groups = [contrast(("en", "de"), src, mt, "critical", rng) for _ in range(1000)]
    right, wrong = ([row for group in groups for row in getattr(group, name)] for name in ("right", "wrong"))
    assert {row[:2] for row in right} == {("a red car", "rotes Auto"), ("a blue car", "blaues Auto")}
    assert {row[:2] for row in wrong} == {("a blue car", "rotes Auto"), ("a red car", "blaues Auto")}
    for rows in (right, wrong):
        assert sum(row.mt == "blaues Auto" for row in rows) / len(rows) == pytest.approx(0.5, abs=0.05)


def test_a_word_that_only_moved_is_not_marked():
    change = between("Kontakte jetzt löschen", "Jetzt Bilder löschen")
    assert (change.old.spans, change.new.spans) == ([(0, 8)], [(6, 12)])


def test_an_edit_leaves_the_article_and_the_capital_right():
    assert replacing_english("It is a new car", (8, 11), "old").new == ("It is an old car", [(9, 12)])
    assert replacing_english("Show all", (0, 4), "hide").new == ("Hide all", [(0, 4)])


def test_a_negation_leaves_both_sides_and_no_trace(tmp_path, root):
    row = {"lang": "en-de", "src": "Don't show this again", "mt": "Nicht mehr anzeigen"}
    tiny.write_jsonl(tmp_path / "parallel/app.jsonl", [row | {"domain": "software", "doc": "app/hint"}])
    (tmp_path / "lexicon").symlink_to(root / "lexicon")
    material = Material(tmp_path)
    drawer = Drawer(material, material.entries[0].split, ["de"], random.Random(0))
    groups = [group for _ in range(40) if (group := removals.remove_negation(drawer)).lang == "en-de"]
    assert {(row.src, row.mt, *row.errors, None, *row.omissions) for group in groups for row in group.wrong} == {
        ("Don't show this again", "Mehr anzeigen", None, (0, 5)),
        ("Show this again", "Nicht mehr anzeigen", (0, 5), None),
    }


@pytest.fixture(scope="module")
def masked_model(tmp_path_factory):
    folder = tiny.make_xlmr(tmp_path_factory.mktemp("masked"))
    torch.manual_seed(0)
    model = tiny.roughen(tf.XLMRobertaForMaskedLM(tf.AutoConfig.from_pretrained(folder))).eval()
    model.save_pretrained(folder)
    return folder, model


def test_the_proposals_are_the_models_own_for_each_gap(masked_model):
    folder, model = masked_model
    tokenizer = tf.AutoTokenizer.from_pretrained(folder)
    gaps = [("the big dog sees the cat.", (21, 24)), ("the cat eats", (4, 7))]
    for (text, (start, end)), proposed in zip(gaps, WordProposer(str(folder), 9).propose(gaps), strict=True):
        encoded = tokenizer(text, return_offsets_mapping=True)
        inside = [n for n, (a, b) in enumerate(encoded["offset_mapping"]) if start <= b <= end and b > a]
        ids = [*encoded["input_ids"][: inside[0]], tokenizer.mask_token_id, *encoded["input_ids"][inside[-1] + 1 :]]
        best = model(torch.tensor([ids])).logits[0, inside[0]].topk(20).indices.tolist()
        words = [token[1:] for token in tokenizer.convert_ids_to_tokens(best) if token[0] == "▁" and token[1:]]
        assert proposed == words != []


class FixedProposer:
    """Offers a synonym, an inflection, another word class and a name before the one word that will do."""

    limit, asked = 1000, 0

    def pieces(self, word):
        return [0]

    def closeness(self, word, other):
        return 0.0

    def propose(self, gaps):
        self.asked += len(gaps)
        return [
            ["dwelling", "houses", "swim", "River", "river"] if text[a:b] == "house" else [] for text, (a, b) in gaps
        ]


def test_a_fluent_word_is_no_synonym_or_inflection_and_the_limit_holds(root):
    proposer = FixedProposer()
    fluent = FluentWords(Drawer(Material(root), "train", ["de"], random.Random(0)), proposer)
    groups = [group for _ in range(100) if (group := fluent.draw())]
    assert proposer.asked == 1000
    assert len(groups) == 6  # one proposal is used no more often
    for lang, (right,), (wrong,) in groups:
        assert wrong[:2] == tuple(text.replace("house", "river") for text in right[:2])
        assert wrong.mt[slice(*wrong.errors[0])] == ("river" if lang == "de-en" else "ipvtf")
