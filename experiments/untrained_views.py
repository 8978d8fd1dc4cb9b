"""A decoder-only view beside t5-small, and BoostedProb beside `tp`, untrained, on MLQE-PE's dev rows.

.venv/bin/python experiments/untrained_views.py path/to/mlqe-pe
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from joint_qe import Estimate, Scorer
from joint_qe.evaluation.correlation import pearson
from joint_qe.records import Example
from joint_qe.training.datasets.mlqe_pe import read_mlqe_pe

T5, SMOL = "google-t5/t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"
# T5 translates only out of English.
VIEWS = [("ro-en", T5, "reverse"), ("ro-en", SMOL, "forward"), ("en-de", T5, "forward"), ("en-de", SMOL, "forward")]


def word_auc(estimates: list[Estimate], examples: list[Example], side: str) -> float:
    """The chance that a BAD word has a lower confidence than an OK one."""
    pairs = [
        (tag, -word.confidence)
        for estimate, example in zip(estimates, examples, strict=True)
        for word, tag in zip(getattr(estimate, f"{side}_words"), example.labels.of(side), strict=True)
        if word.confidence is not None
    ]
    return roc_auc_score(*zip(*pairs, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mlqe_pe", type=Path)
    root = parser.parse_args().mlqe_pe
    print(
        "| Pair | Model | View | Pearson of `tp` | Of `boosted_prob` | Word AUC, plain | Boosted |\n"
        + "| --- " * 7
        + "|"
    )
    for lang, model, view in VIEWS:
        examples = list(read_mlqe_pe(root, lang, "valid"))
        gold, segments = np.array([example.labels.da for example in examples]), [e.segment for e in examples]
        nmt, reverse_nmt = (model, None) if view == "forward" else (None, model)
        boosted, plain = (  # the second run finds its traces in the cache
            Scorer.untrained(lang, nmt=nmt, reverse_nmt=reverse_nmt, features=names, passes=0).score(
                segments, progress=True
            )
            for names in ("tp,boosted_prob", "tp")
        )
        columns = np.array([list(estimate.features.values()) for estimate in boosted]).T
        figures = [float(pearson(column, gold)) for column in columns]
        figures += [word_auc(run, examples, "mt" if view == "forward" else "src") for run in (plain, boosted)]
        print(
            f"| {lang} | {model.partition('/')[2]} | {view} | {' | '.join(f'{n:.3f}' for n in figures)} |", flush=True
        )


if __name__ == "__main__":
    main()
