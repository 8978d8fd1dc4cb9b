"""How well each score tells ParaCrawl's valid pairs from its bad ones, as an AUROC, where .5 is chance.

.venv/bin/python experiments/corpus_filter.py DATA runs/filter --models small large

DATA holds the prepared folder rated. Its test split has a fifth of ParaCrawl's rated sites, which no model trained on.
The length ratio is each row's distance from the median ratio of its language pair.
"""

import argparse
import math
from pathlib import Path
from statistics import median

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from transformers import AutoModel, AutoTokenizer

from shipped_figures import by_key, read_rows, sampled, scored, table

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
VALID = "VF"
BAD = {"Misaligned or wrong language": "AL", "Misaligned": "A", "Wrong language": "L", "Mistranslated": "E"}
BATCH_SIZE, MOST_SUBWORDS = 32, 128


@torch.no_grad()
def sentence_vectors(texts: list[str]) -> torch.Tensor:
    """The mean of the last layer, as MiniLM's makers take it."""
    tokenizer, model = AutoTokenizer.from_pretrained(MINILM), AutoModel.from_pretrained(MINILM)
    order, means = np.argsort([*map(len, texts)]), []
    for start in range(0, len(order), BATCH_SIZE):
        batch = [texts[index] for index in order[start : start + BATCH_SIZE]]
        given = tokenizer(batch, padding=True, truncation=True, max_length=MOST_SUBWORDS, return_tensors="pt")
        is_text = given.attention_mask.unsqueeze(2)
        means.append((model(**given).last_hidden_state * is_text).sum(1) / is_text.sum(1))
    return torch.cat(means)[order.argsort()]


def cosines(rows: list[dict]) -> list[float]:
    src, mt = (sentence_vectors([row[side] for row in rows]) for side in ("src", "mt"))
    return torch.cosine_similarity(src, mt).tolist()


def length_ratios(rows: list[dict]) -> list[float]:
    ratios = [(row, math.log((1 + len(row["mt"])) / (1 + len(row["src"])))) for row in rows]
    usual = {lang: median(ratio for _, ratio in own) for lang, own in by_key(ratios, "lang").items()}
    return [-abs(ratio - usual[row["lang"]]) for row, ratio in ratios]


def auroc(scores: np.ndarray, labels: np.ndarray, bad: str) -> float:
    counts = np.isin(labels, [*VALID, *bad])
    return float(roc_auc_score(np.isin(labels[counts], [*VALID]), scores[counts]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--models", nargs="+", default=["small", "large"])
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    parser.add_argument("--rows", type=int, help="a sample of each pair")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)

    rated = read_rows(args.data / "rated" / f"{args.split}.jsonl")
    rows = sampled([row for row in rated if row["system"].startswith("paracrawl-")], args.rows)
    labels = np.array([row["system"].removeprefix("paracrawl-") for row in rows])
    scores = {"MiniLM's cosine": cosines(rows), "Length ratio": length_ratios(rows)}
    for model in args.models:
        output = args.output / f"{model.replace('/', '-')}-{args.split}.jsonl"
        scores[f"`{model}`"] = [estimate.score for _, estimate in scored(model, output, rows, "--no-rules")]
    kinds = {name: own for name, own in BAD.items() if np.isin(labels, [*own]).any()}
    lines = [[name, *(auroc(np.array(own), labels, bad) for bad in kinds.values())] for name, own in scores.items()]
    print(f"{np.isin(labels, [*VALID]).sum():,} valid pairs")
    table(["", *kinds], [["Bad pairs", *(f"{np.isin(labels, [*bad]).sum():,}" for bad in kinds.values())], *lines])


if __name__ == "__main__":
    main()
