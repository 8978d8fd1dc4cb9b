"""What an XLIFF unit asks of the translation of each of its segments."""

import re
from collections.abc import Sequence
from dataclasses import replace

from joint_qe.documents.bilingual.inline import inline_text, original_data
from joint_qe.documents.bilingual.xliff_codes import Pair, UnitCodes
from joint_qe.documents.bilingual.xliff_context import comment_of
from joint_qe.documents.bilingual.xml import Node
from joint_qe.text.lengths import size_of
from joint_qe.units import Constraints, LengthLimit

_INDENT = re.compile(r"\n[ \t]")


class UnitReader:
    """`pairs` are all of the unit's parts: its segments, and in XLIFF 2 what may be ignored between them."""

    def __init__(self, unit: Node, pairs: Sequence[Pair], limits: Sequence[LengthLimit]) -> None:
        self._data, self._comment = original_data(unit), comment_of(unit)
        has_codes = any(isinstance(item, Node) for pair in pairs for side in pair if side for item in side.content)
        self._codes = UnitCodes(unit, pairs, self._data) if has_codes else None
        wholes = [unit.child("target")] if unit.name == "trans-unit" else [target for _, target in pairs]
        self._limits = {
            limit: sum(_size(whole, limit) for whole in wholes) if len(pairs) > 1 else None for limit in limits
        }

    def read(self, pair: Pair) -> tuple[str, str, Constraints]:
        """The segment's source, its translation, and what the file asks of that."""
        src, mt = (inline_text(side, data=self._data) for side in pair)
        limits = tuple(
            limit if total is None else replace(limit, used=max(total - _size(pair[1], limit), 0))
            for limit, total in self._limits.items()
        )
        codes = self._codes.of(pair) if self._codes else {}
        is_layout = _is_indented(pair[0], src) or _is_indented(pair[1], mt)
        return src, mt, Constraints(comment=self._comment, limits=limits, codes=codes, is_spacing_layout=is_layout)


def _size(target: Node | None, limit: LengthLimit) -> int:
    text = inline_text(target)
    return size_of(text, limit.encoding, _is_indented(target, text))


def _is_indented(holder: Node | None, text: str) -> bool:
    """Without `xml:space="preserve"`, a tool may lay the text out as it lays out the elements."""
    return holder is not None and bool(_INDENT.search(text)) and holder.inherited("xml:space") != "preserve"
