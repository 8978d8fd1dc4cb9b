"""The prepared data folder: a JSONL file a split, and a manifest with the format version."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from joint_qe.documents.opening import document_of
from joint_qe.documents.reading import Reading
from joint_qe.documents.rows import row_of
from joint_qe.documents.tables.json_text import json_line
from joint_qe.errors import JointQeError
from joint_qe.files.outputs import writing_folder
from joint_qe.files.versions import read_versioned
from joint_qe.heads import HEADS
from joint_qe.records import Example

FORMAT_VERSION = 1
MANIFEST = "prepared.json"


def write_prepared(folder: Path, splits: Mapping[str, Iterable[Example]]) -> dict[str, Any]:
    """Write the splits, and return how many rows and labels each has."""
    summary = {}
    # A split left over from other data could hold rows that are now trained on.
    earlier = [f"{split}.jsonl" for split in list_splits(folder)] if (folder / MANIFEST).is_file() else []
    with writing_folder(folder, MANIFEST, earlier) as scratch:
        for split, examples in splits.items():
            counts = Counter(dict.fromkeys(("rows", *HEADS), 0))
            with open(scratch / f"{split}.jsonl", "w", encoding="utf-8", newline="") as stream:
                for example in examples:
                    stream.write(json_line(row_of(example)))
                    counts.update(["rows", *(head for head in HEADS if example.labels.of(head) is not None)])
            if not counts["rows"]:
                raise JointQeError(f"the {split} split has no rows; check its file")
            summary[split] = dict(counts)
        manifest = {"format_version": FORMAT_VERSION, "splits": summary}
        (scratch / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
    return summary


def list_splits(folder: Path) -> list[str]:
    hint = "make one with joint-qe prepare"
    return list(read_versioned(folder / MANIFEST, "prepared data folder", FORMAT_VERSION, hint)["splits"])


def read_split(folder: Path, split: str) -> list[Example]:
    splits = list_splits(folder)
    if split not in splits:
        raise JointQeError(f"{folder} has no {split} split; choose from {', '.join(splits)}")
    return list(document_of(folder / f"{split}.jsonl", Reading(labelled=True)).units())
