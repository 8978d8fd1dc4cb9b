"""Rewrite the tables of docs/results.md from the runs' own metrics in experiments/results/.

.venv/bin/python experiments/results_page.py

A table stands between `<!-- NAME -->` and `<!-- end -->`, where NAME is a key of what `tables` returns.
"""

import re
from pathlib import Path

import corpus_size_tables
import one_epoch_tables
import thesis_tables
from joint_qe.files.outputs import writing_file
from joint_qe.research.ablation.results import RESULT, Result, read_result

ROOT = Path(__file__).parents[1]
PAGE, RECORDS = ROOT / "docs/results.md", ROOT / "experiments/results"

_REGION = re.compile(r"(<!-- ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def read_results(folder: Path) -> list[Result]:
    return [read_result(path) for path in sorted(folder.glob(f"*/*/seed-*/{RESULT}"))]


def tables(folder: Path) -> dict[str, list[list[str]]]:
    """Each is its header and then its rows."""
    several_seeds, one_seed = read_results(folder / "one-epoch"), read_results(folder)
    return {
        "features": one_epoch_tables.features_table(several_seeds),
        "fusion": one_epoch_tables.fusion_table(several_seeds),
        "evidence": one_epoch_tables.evidence_table(several_seeds),
        "whole-encoder": thesis_tables.whole_encoder_table(one_seed),
        "ratings": thesis_tables.ratings_table(one_seed),
        "post-editing": thesis_tables.post_editing_table(one_seed),
        "corpus-size": corpus_size_tables.by_size(corpus_size_tables.read_engines(folder / "corpus-size")),
    }


def markdown(table: list[list[str]]) -> str:
    header, *rows = table
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def rewritten(page: str, folder: Path) -> str:
    by_name = tables(folder)
    return _REGION.sub(lambda found: found[1] + markdown(by_name[found[2]]) + found[3], page)


if __name__ == "__main__":
    text = rewritten(PAGE.read_text(encoding="utf-8"), RECORDS)
    with writing_file(PAGE) as stream:
        stream.write(text)
