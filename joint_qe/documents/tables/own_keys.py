"""JSON rows as they were read, with our keys added. Those that an earlier run added are replaced."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from itertools import chain, count
from typing import Any

from joint_qe.documents.added_names import PREFIX, REJECTED, earlier_columns, name_of, new_headers
from joint_qe.documents.own_wording import is_our_value
from joint_qe.documents.tables.json_text import members_of
from joint_qe.documents.tables.jsonl import json_line
from joint_qe.records import Estimate

_NO_RESULTS = ("id", "system", "src", "mt", "error", "extra")
_SIGNATURE = re.compile(r"(|qe\d*_)signature")


def with_results(rows: Sequence[str], estimates: Sequence[Estimate]) -> list[str]:
    """If any row has a key of its own that a result may have, such as `score`, all our keys get a prefix."""
    names = {*(item.name for item in fields(Estimate)), *(name for each in estimates for name in each.extra)}
    names -= set(_NO_RESULTS)
    earlier, taken = [], set()
    for row in map(json.loads, rows):
        earlier.append(_earlier_keys(row, names))
        taken |= row.keys() - earlier[-1]
    prefixes = chain(["", PREFIX], (f"qe{number}_" for number in count(2)))
    prefix = next(each for each in prefixes if taken.isdisjoint(each + name for name in names))
    return [
        _replaced(row, old, {prefix + name: value for name, value in estimate.to_dict().items() if name in names})
        for row, old, estimate in zip(rows, earlier, estimates, strict=True)
    ]


def _earlier_keys(row: Mapping[str, Any], names: Collection[str]) -> set[str]:
    """Our signature shows that a run has been here, and which prefix it used."""
    signed = (_SIGNATURE.fullmatch(key) for key, value in row.items() if str(value).startswith("joint-qe:"))
    return {found[1] + name for found in signed if found for name in names} & row.keys()


def with_rejection(row: str, values: Sequence[str | float]) -> str:
    """`values` are those of `REJECTED`. The keys are named as a table's columns are."""
    keys = list(own := json.loads(row))
    untouched = [key if is_our_value(name_of(key), str(own[key])) else "" for key in keys]
    earlier = {keys[place] for place in earlier_columns(untouched, REJECTED).values()}
    return _replaced(row, earlier, dict(zip(new_headers(REJECTED, set(keys) - earlier), values, strict=True)))


def _replaced(row: str, earlier: Collection[str], ours: dict[str, Any]) -> str:
    kept = [text for key, text in members_of(row) if key not in earlier]
    return "{" + ", ".join([*kept, json_line(ours).strip()[1:-1]]) + "}"
