"""Yankovskaya et al.'s (2018) table: Pearson with HTER on WMT18 dev, for a forest on each set of features.

.venv/bin/python experiments/wmt18_table.py path/to/wmt18

The NMT model is t5-small, which for de-en is the reverse view. Traces go through the cache.
The paper's embeddings learn from large monolingual corpora, and ours from the training rows' sources and translations.
QuEst's corpus is the training rows' post-edits, in folds. The figures of docs/results.md are the columns AttW,
QuEst+AttW+CrEmb3 and the last, in bf16 for en-de and fp32 for de-en. A task takes 10 to 30 minutes on two cores.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from joint_qe.evaluation.correlation import pearson
from joint_qe.model.predictor import NeuralPredictor, find_device
from joint_qe.options import ATTENTION_FEATURES, BLEU2VEC_FEATURES, ForestOptions, RuntimeOptions, ViewOptions
from joint_qe.research.classical.training import FeatureMaker, Resources
from joint_qe.research.classical.trees import search_forest
from joint_qe.training.datasets.wmt18 import read_wmt18

TASKS = ("en-de.smt", "en-de.nmt", "de-en.smt")
SETS = {
    "QuEst": {"quest"},
    "AttW": {"attention"},
    "AttW+BPE": {"attention", "subwords"},
    "AttW+CrEmb3": {"attention", "subwords", "words", "phrases"},
    "QuEst+AttW": {"quest", "attention"},
    "QuEst+AttW+CrEmb3": {"quest", "attention", "subwords", "words", "phrases"},
    "With glass-box": {"quest", "attention", "subwords", "words", "phrases", "glass_box"},
}


def family(column: str) -> str:
    owner, name = column.split(".")
    return {"quest": "quest", "bleu2vec": name}.get(owner, "attention" if name in ATTENTION_FEATURES else "glass_box")


def correlations(root: Path, task: str, nmt: str, passes: int) -> Iterator[float]:
    lang, engine = task.split(".")
    train, dev = (list(read_wmt18(root, lang, engine, split)) for split in ("train", "valid"))
    forward, reverse = (nmt, None) if lang.startswith("en") else (None, nmt)
    features = "attention,tp,softmax_ent,sent_std,d_tp,d_var,d_combo"
    options = ViewOptions(lang, forward, reverse, features=features, passes=passes)
    views, seed = NeuralPredictor.untrained(options, RuntimeOptions(), find_device(None)), ForestOptions.forest_seed
    maker = FeatureMaker(views, ["quest", *BLEU2VEC_FEATURES], train, dev, Resources(), seed, progress=True)
    tables = maker.training_table(), maker.table(dev)
    labels, gold = (np.array([each.labels.hter for each in split]) for split in (train, dev))
    sources = [each.segment.src for each in train]
    for families in SETS.values():
        kept = [family(column) in families for column in maker.columns]
        forest = search_forest(tables[0][:, kept], labels, sources, ForestOptions.trees, seed)
        yield float(pearson(forest.predict(tables[1][:, kept]), gold))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="the folder of WMT18's sentence-level files")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--nmt", default="google-t5/t5-small", help="from English to German (default: %(default)s)")
    parser.add_argument("--passes", type=int, default=0, help="for the glass-box column (default: %(default)s)")
    args = parser.parse_args()

    print(f"| | {' | '.join(SETS)} |\n{'| --- ' * (len(SETS) + 1)}|")
    for task in args.tasks:
        print(f"| {task} |", end="")
        for value in correlations(args.root, task, args.nmt, args.passes):
            print(f" {value:.3f} |", end="", flush=True)
        print(flush=True)


if __name__ == "__main__":
    main()
