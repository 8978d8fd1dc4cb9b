"""Rewrite the tables of the results pages from the runs' own metrics in experiments/results/.

.venv/bin/python experiments/results_page.py

A table stands between `<!-- runs: SPLIT QUESTION RUNS... -->` and `<!-- end -->`. QUESTION is a key of COLUMNS, or
`commands`. RUNS is a data folder's name, or DATA/CONFIG for one config, so that the test rows show only what was
chosen. The tables over several seeds start at `<!-- one-epoch: fusion|ideas -->`. The corpus-size experiment's start at
`<!-- corpus-size: sizes|features|models -->`, and its plot is written too.
"""

import re
import shlex
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean

import corpus_size_tables
import one_epoch_tables
from joint_qe.files.outputs import writing_file
from joint_qe.research.ablation.results import RESULT, Result, read_result
from joint_qe.research.ablation.table import markdown, summarise

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "docs/results.md", ROOT / "docs/results-corpus-size.md"]
PLOT = ROOT / "docs/images/corpus-size.svg"
BASELINES = ("no-features", "base")
"""The two configs without features."""

COLUMNS = {
    "features": {1: "Config", 4: "DA", 6: "Refitted", 7: "p", 8: "HTER"},
    "pairs": {0: "Data", 1: "Config", 4: "DA", 6: "Refitted", 8: "HTER"},
    "words": {0: "Data", 1: "Config", 9: "Target", 10: "MT words", 11: "Gaps", 12: "Source words"},
}
"""For each question, the places of its columns in `ablate`'s table, and their headers here."""

_PAIRS = ("en-de", "en-zh", "ro-en", "et-en", "ne-en", "si-en", "ru-en")
_THESIS_DA = {
    ("valid", "base, no features"): (0.350, 0.420, 0.667, 0.673, 0.699, 0.573),
    ("valid", "large, no features"): (0.479, 0.526, 0.879, 0.750, 0.771, 0.652, 0.694),
    ("valid", "large, glass-box"): (0.526, 0.546, 0.884, 0.761, 0.780, 0.660, 0.714),
    ("test", "base, no features"): (0.267, 0.346, 0.708, 0.690, 0.604, 0.565),
    ("test", "large, ensemble"): (0.523, 0.494, 0.891, 0.770, 0.792, 0.639, 0.767),
}
_THESIS_POST_EDITING = {
    ("en-de-v1", "base, no features"): {"valid": (0.445, 0.330, 0.561), "test": (0.432, 0.324, 0.531)},
    ("en-de-v1", "large, glass-box"): {"valid": (0.460, 0.357, 0.618), "test": (0.465, 0.349, 0.633)},
    ("en-zh-v1", "base, no features"): {"valid": (0.576, 0.298, 0.615), "test": (0.575, 0.287, 0.593)},
    ("en-zh-v1", "large, glass-box"): {"valid": (0.567, 0.348, 0.691), "test": (0.567, 0.287, 0.651)},
}
"""Its Table 4.3, on the v1.0.0 labels: target MCC, source MCC, and Pearson with HTER."""

_REGION = re.compile(r"(<!-- (runs|one-epoch|corpus-size): (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def thesis_rows(data: str, split: str, label: str) -> dict[str, dict[str, float]]:
    """Each model's figures by column, where the Pearson column is with `label`. A -v1 folder has its pair's DA."""
    rows: dict[str, dict[str, float]] = {}
    pair = data.removesuffix("-v1")
    for (own_split, model), figures in _THESIS_DA.items():
        if (own_split, label) == (split, "da") and pair in _PAIRS[: len(figures)]:
            rows[model] = {"Pearson": figures[_PAIRS.index(pair)]}
    for (own_data, model), by_split in _THESIS_POST_EDITING.items():
        if own_data == data:
            columns = ("target mcc", "src_words mcc", "Pearson" if label == "hter" else "hter pearson")
            rows.setdefault(model, {}).update(zip(columns, by_split[split], strict=True))
    return rows


def runs_table(results: Sequence[Result], split: str) -> str:
    """`ablate`'s own table, and under each pair the figures of Moura (2021)."""
    variants = {each["variant"] for each in results}
    lines = summarise(results, split, next((name for name in BASELINES if name in variants), ""))
    header, rule, *rows = markdown(lines).splitlines()
    by_pair: dict[tuple[str, str], list[str]] = {}
    for line, row in zip(lines, rows, strict=True):
        pair = line.data.split()[-1]  # it is a folder, and then a pair if the folder has several
        by_pair.setdefault((pair, line.label), []).append(row.replace(line.data, pair, 1))
    columns = header.strip("| ").split(" | ")
    for (pair, label), own_rows in by_pair.items():
        for model, figures in thesis_rows(pair, split, label).items():
            cells = {"Data": pair, "Config": f"*Moura: {model}*", "Label": label}
            cells |= {name: f"{figure:.3f}" for name, figure in figures.items()}
            own_rows.append(f"| {' | '.join(cells.get(name, '') for name in columns)} |")
    return "\n".join([header, rule, *chain(*by_pair.values()), ""])


def narrowed(table: str, columns: dict[int, str]) -> str:
    """The table with these columns alone, and without the rows that then have no figure."""
    rows = [line[2:-2].split(" | ") for line in table.splitlines()[2:]]
    kept = [[row[place] for place in columns] for row in rows if any(row[place] for place in columns if place > 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [list(columns.values()), ["---"] * len(columns), *kept])


def commands(results: Sequence[Result]) -> str:
    runs: dict[str, list[Result]] = {}
    for each in results:
        settings = ["--set", *each["overrides"]] if each["overrides"] else []
        command = shlex.join(["joint-qe", "ablate", f"data/{each['data']}", "--configs", each["config"], *settings])
        runs.setdefault(command, []).append(each)
    lines = [
        f"{command} --seeds {' '.join(str(run['seed']) for run in own)} -o experiments/results"
        f"  # {fmean(run['training_seconds'] for run in own) / 60:.0f} minutes"
        for command, own in runs.items()
    ]
    return "\n".join(["```bash", *lines, "```", ""])


def read_results(folder: Path) -> list[Result]:
    return [read_result(path) for path in sorted(folder.glob(f"*/*/seed-*/{RESULT}"))]


def rewritten(page: str, folder: Path) -> str:
    results = sorted(read_results(folder), key=lambda each: each["variant"] not in BASELINES)
    engines = corpus_size_tables.read_engines(folder / "corpus-size")

    def region(found: re.Match[str]) -> str:
        start, kind, words, end = found.groups()
        if kind == "corpus-size":
            return start + corpus_size_tables.TABLES[words](engines) + end
        if kind == "one-epoch":
            return start + one_epoch_tables.TABLES[words](read_results(folder / "one-epoch")) + end
        split, question, *names = words.split()
        own = [each for name in names for each in results if name in (each["data"], "{data}/{variant}".format(**each))]
        text = commands(own) if question == "commands" else narrowed(runs_table(own, split), COLUMNS[question])
        return start + text + end

    return _REGION.sub(region, page)


if __name__ == "__main__":
    texts = {
        **{page: rewritten(page.read_text(encoding="utf-8"), ROOT / "experiments/results") for page in PAGES},
        PLOT: corpus_size_tables.plot(corpus_size_tables.read_engines(ROOT / "experiments/results/corpus-size")),
    }
    for path, text in texts.items():
        with writing_file(path) as stream:
            stream.write(text)
