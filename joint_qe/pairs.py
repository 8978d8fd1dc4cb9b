"""The shapes in which Python callers give their rows."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

from joint_qe.errors import JointQeError, located
from joint_qe.records import Segment

Pair = Segment | tuple[str, str] | Mapping[str, Any]
Pairs = Iterable[Pair]

_OPTIONAL = [field.name for field in fields(Segment) if field.kw_only]


def rows_of(pairs: Any) -> Pairs:
    """A pandas or Polars DataFrame would give its columns, if it were iterated."""
    if hasattr(pairs, "columns") and hasattr(pairs, "to_dict"):
        return pairs.to_dicts() if hasattr(pairs, "to_dicts") else pairs.to_dict("records")
    return pairs


def segment_of(pair: Pair, position: int) -> Segment:
    if isinstance(pair, Segment):
        return replace(pair, id=position) if pair.id is None else pair
    if isinstance(pair, Mapping):
        if not {"src", "mt"} <= pair.keys():
            raise JointQeError(f"item {position} has the keys {list(pair)!r:.80}; give each row src and mt")
        values = {
            name: pair[name].tolist() if hasattr(pair[name], "tolist") else pair[name]
            for name in _OPTIONAL
            if name in pair
        }
        given: dict[str, Any] = {"id": position}
        given |= {name: value for name, value in values.items() if not _is_missing(value)}
        with located(f"item {position}"):
            return Segment(pair["src"], pair["mt"], **given)
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise JointQeError(f"item {position} is {pair!r:.60}; give a list of (source, translation) pairs or Segments")
    with located(f"item {position}"):
        return Segment(*pair, id=position)


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value)) or type(value).__name__ == "NAType"
