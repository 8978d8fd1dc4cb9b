"""Forests and ensembles, from the command to the saved folder and back."""

import json
import shutil
import tarfile
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.stats import pearsonr

from joint_qe import JointQeError, Scorer
from joint_qe.cli import main
from joint_qe.model.evidence import EvidenceGatherer
from joint_qe.model.joint import UntrainedModel
from joint_qe.model.predictor import NeuralPredictor
from joint_qe.options import RuntimeOptions, ViewOptions
from joint_qe.research.classical import growing, trees
from joint_qe.research.classical.ensemble import fit_blend
from joint_qe.research.classical.training import FeatureMaker, Resources
from joint_qe.training.datasets.prepared import read_split

import tiny

FP32 = ["--precision", "fp32"]


@pytest.fixture(scope="module", autouse=True)
def _small_search():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trees, "_GRID", {"min_samples_leaf": [3, 100], "max_features": [0.5]})
        yield


@pytest.fixture(scope="module")
def forest(toy_data, nmt, tmp_path_factory):
    """A saved forest on every family, with scikit-learn's own forest and the table that it was fitted to."""
    folder, fitted, search = tmp_path_factory.mktemp("forest"), [], trees.search_forest
    flags = ["--nmt", nmt("fairseq_bpe"), "--features", "quest,bleu2vec,attention,d_tp", "--trees", 8, *FP32]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(growing, "search_forest", lambda *args: fitted.extend([search(*args), args[0]]) or fitted[0])
        assert main([str(word) for word in ("forest", toy_data, "-o", folder, *flags)]) == 0
    return folder, *fitted


def segments(data, split="valid"):
    return [example.segment for example in read_split(data, split)]


def test_a_saved_forest_predicts_exactly_what_scikit_learns_did(forest, toy_data):
    folder, fitted, table = forest
    estimates = Scorer.load(folder, precision="fp32").score(segments(toy_data, "train"))
    features = np.array([list(each.features.values()) for each in estimates])
    assert [each.da for each in estimates] == fitted.predict(features).tolist()
    assert fitted.min_samples_leaf == 3
    # QuEst's counts alone differ for a training row, which was given the other folds'.
    kept = [not name.startswith("quest") for name in estimates[0].features]
    assert sum(kept) == 5 + 1 + 3
    assert features[:, kept] == pytest.approx(table[:, kept], abs=1e-4)


def test_trees_split_as_scikit_learns_do_at_a_threshold():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(120, 3))
    fitted = trees.search_forest(rows, rows.prod(1), [str(n) for n in range(120)], trees=5, seed=0)
    edges = np.repeat(fitted.estimators_[0].tree_.threshold[:, None], 3, 1)
    probes = np.concatenate([edges, edges + 1e-9, edges - 1e-9, rng.normal(size=(200, 3))])
    assert trees.Trees.of(fitted).predict(probes).tolist() == fitted.predict(probes).tolist()


def test_a_forest_learns_scores_like_any_model_and_holds_no_pickle(forest, toy_data, cli):
    _, out, _ = cli("evaluate", toy_data / "valid.jsonl", "--model", forest[0], "--format", "json", *FP32)
    assert json.loads(out)["da"]["pearson"] > 0.7
    assert {path.suffix for path in forest[0].rglob("*.*")} == {".json", ".safetensors", ".subwords", ".symbols"}
    empty, blank = Scorer.load(forest[0]).score([("the cat", ""), ("", "")])
    assert (empty.score, blank.flags) == (-10, ["empty"])


def test_a_damaged_forest_says_so(forest, tmp_path):
    shutil.copytree(forest[0], tmp_path / "copy")
    (tmp_path / "copy/vocabularies.json").write_text("{")
    with pytest.raises(JointQeError, match="cut off or damaged"):
        Scorer.load(tmp_path / "copy")


def tables(train, held_out, resources):
    model = UntrainedModel(EvidenceGatherer.from_pretrained(ViewOptions(features="none")))
    views = NeuralPredictor(model, RuntimeOptions(), torch.device("cpu"))
    maker = FeatureMaker(views, ["quest", "bleu2vec.words"], train, held_out, resources, seed=1, progress=False)
    return maker.training_table(), maker.table(held_out)


def test_no_rows_features_know_its_own_post_edit(toy_data):
    train, valid = (read_split(toy_data, split) for split in ("train", "valid"))
    twins = [0, len(train)]
    train += [train[0], valid[0]]

    def edited(example):
        return replace(example, labels=replace(example.labels, pe="nicht nicht Katze nicht"))

    before = tables(train, valid, Resources())
    after = tables([edited(each) if n in twins else each for n, each in enumerate(train)], valid, Resources())
    assert (before[0][twins] == after[0][twins]).all()
    assert (before[0] != after[0]).any()

    after = tables([*train[:-1], edited(train[-1])], [*map(edited, valid)], Resources())
    assert all((a == b).all() for a, b in zip(before, after, strict=True))


def test_a_corpus_loses_the_pairs_that_are_rows(toy_data):
    train, valid = (read_split(toy_data, split) for split in ("train", "valid"))
    corpus = [(src.split(), mt.lower().split()) for src, mt in tiny.parallel(100, seed=9)]
    leaks = [(each.segment.src.split(), each.labels.pe.lower().split()) for each in train + valid]
    clean, leaky = (tables(train, valid, Resources(each)) for each in (corpus, corpus + leaks))
    assert all((a == b).all() for a, b in zip(clean, leaky, strict=True))


def test_a_users_vectors_and_dictionary_make_the_shared_space(toy_data, cli, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(len(tiny.LEXICON), 8))
    for name, words, table in (("en", tiny.LEXICON, vectors), ("de", tiny.LEXICON.values(), vectors[:, ::-1])):
        lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, table, strict=True))
        (tmp_path / name).write_text("".join(lines))
    (tmp_path / "seed").write_text("".join(f"{a}\t{b}\n" for a, b in list(tiny.LEXICON.items())[:10]))
    status, out, _ = cli(
        "forest", toy_data, "--features", "bleu2vec.words", "--label", "hter", "--trees", 3, "-o", tmp_path / "m",
        "--vectors", tmp_path / "en", tmp_path / "de", "--dictionary", tmp_path / "seed",
    )  # fmt: skip
    assert (status, out.split()[:2]) == (0, ["bleu2vec.words", "1.000"])
    right, wrong = Scorer.load(tmp_path / "m").score([("old bread", "alt Brot"), ("old bread", "nicht nicht")])
    assert right.features["bleu2vec.words"] == pytest.approx(1, abs=1e-4)
    assert (right.da, right.score) == (None, 1 - right.hter)
    assert right.hter < wrong.hter


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--features", "tp"], "needs a view"),
        (["--features", "bleu2vec.subwords"], "needs an NMT model"),
        (["--features", "quest", "--dictionary", "x"], "no feature uses --dictionary"),
        (["--corpus", "nowhere.en", "nowhere.de"], "nowhere.en: No such file"),
        (["--trees", 0], "at least 1"),
    ],
)
def test_bad_flags_leave_no_folder(toy_data, cli, tmp_path, flags, message):
    status, _, error = cli("forest", toy_data, "-o", tmp_path / "m", *flags)
    assert (status, message in error, list(tmp_path.iterdir())) == (1, True, [])


def test_the_lasso_finds_planted_weights_on_any_scale_and_drops_noise():
    rng = np.random.default_rng(0)
    opinions = rng.normal(size=(400, 4)) * [1, 100, 1, 0]
    blend = fit_blend(opinions, opinions @ [0.6, 0.008, 0, 0] + 2 + rng.normal(scale=0.01, size=400))
    assert [*blend.weights * [1, 100, 1, 1], blend.intercept] == pytest.approx([0.6, 0.8, 0, 0, 2], abs=0.01)
    assert [*blend.members_pearson[:2], blend.pearson] == pytest.approx([0.6, 0.8, 1], abs=0.07)


def test_a_member_stands_alone_if_a_noisy_copy_of_it_makes_the_blend_worse():
    rng = np.random.default_rng(1)
    good, error, noise = rng.normal(size=(3, 60))
    labels = 2 * good + 1 + error
    blend = fit_blend(np.column_stack([good + noise / 2, good]), labels)
    assert (blend.weights[0], blend.pearson) == (0, blend.members_pearson[1])
    assert [blend.weights[1], blend.intercept] == pytest.approx(np.polyfit(good, labels, 1), abs=0.1)


def test_an_ensemble_is_its_printed_blend_and_needs_no_member_folder(forest, saved_model, toy_data, cli, tmp_path):
    members = [shutil.copytree(each, tmp_path / str(n)) for n, each in enumerate((forest[0], saved_model))]
    _, out, _ = cli("ensemble", toy_data, *members, "-o", tmp_path / "both", *FP32)
    own = [Scorer.load(each, precision="fp32").score(segments(toy_data)) for each in members]
    for member in members:
        shutil.rmtree(member)
    estimates = Scorer.load(tmp_path / "both", precision="fp32").score(segments(toy_data))

    weights = [float(line.split("\t")[2]) for line in out.splitlines()[1:3]]
    blend = np.array([[each.da for each in member] for member in own]).T @ weights
    gold = np.array([each.labels.da for each in read_split(toy_data, "valid")])
    assert [each.da for each in estimates] == pytest.approx(blend - blend.mean() + gold.mean(), abs=1e-3)
    assert pearsonr([each.hter for each in estimates], gold).statistic < -0.7
    assert estimates[0].mt_words == own[1][0].mt_words


def test_an_ensemble_does_not_replace_a_member(forest, saved_model, toy_data, cli):
    assert "overlaps the member" in cli("ensemble", toy_data, forest[0], saved_model, "-o", forest[0])[2]
    assert "two models or more" in cli("ensemble", toy_data, forest[0], "-o", "unused")[2]


@pytest.mark.parametrize("packed", [False, True])
def test_wmt18_is_read_from_its_files_or_their_archive(cli, tmp_path, packed):
    (folder := tmp_path / "en_de").mkdir()
    for split in ("train", "dev"):
        for name, content in {"src": "a , b", "mt": f"{split} U.S.", "pe": "x y", "hter": "0.500000"}.items():
            (folder / f"{split}.nmt.{name}").write_text(f"{content}\n")
    if packed:
        with tarfile.open(tmp_path / "en-de.tar.xz", "w:xz") as archive:
            archive.add(folder, "sentence/en_de")
        shutil.rmtree(folder)
    command = ["prepare", "wmt18", "--lang", "en-de", "--from", tmp_path, "-o", tmp_path / "data"]
    assert "--engine" in cli(*command)[2]
    assert cli(*command, "--engine", "nmt")[0] == 0
    (row,) = read_split(tmp_path / "data", "valid")
    assert (row.segment.mt, row.segment.mt_spans, row.segment.lang) == ("dev U.S.", [(0, 3), (4, 8)], "en-de")
    assert (row.labels.pe, row.labels.hter) == ("x y", 0.5)
