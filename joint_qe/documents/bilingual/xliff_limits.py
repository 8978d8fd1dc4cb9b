"""The limits that XLIFF and its dialects set on the length of a unit's translation."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from joint_qe.documents.bilingual.xml import Node, XmlFile
from joint_qe.units import LengthLimit

_SIZE_MODULE = "urn:oasis:names:tc:xliff:sizerestriction:2.0"
_NUMBER = re.compile(r"\s*+([0-9]{1,9})\s*+")
_STORAGE = {"xliff:utf8": "utf-8", "xliff:utf16": "utf-16-le", "xliff:utf32": "utf-32-le", "": "utf-8"}


class Limits:
    def __init__(self, file: XmlFile) -> None:
        self._file = file

    def of(self, unit: Node) -> list[LengthLimit]:
        stated = _limits_1(unit) if unit.name == "trans-unit" else self._limits_2(unit)
        return [limit for limit in stated if limit.most or limit.least]

    def _limits_2(self, unit: Node) -> Iterator[LengthLimit]:
        """A profile of a tool's own may count in pixels, so its limits are passed over."""
        for attribute in ("sizeRestriction", "storageRestriction"):
            if not (prefix := unit.prefix_of(attribute, _SIZE_MODULE)):
                continue
            least, _, most = unit.attributes[prefix + attribute].rpartition(",")
            place = bisect_right(self._profiles, unit.start, key=lambda node: node.start)
            profiles = self._profiles[place - 1].attributes if place else {}
            if attribute == "sizeRestriction" and profiles.get("generalProfile", "") in ("", "xliff:codepoints"):
                yield LengthLimit(most=_number(most), least=_number(least) or 0)
            elif attribute == "storageRestriction" and (encoding := _STORAGE.get(profiles.get("storageProfile", ""))):
                yield LengthLimit(most=_number(most), least=_number(least) or 0, encoding=encoding)

    @cached_property
    def _profiles(self) -> list[Node]:
        return list(self._file.elements("profiles"))


def _limits_1(unit: Node) -> Iterator[LengthLimit]:
    """A width with no `size-unit` is in pixels by the standard, and in characters for most tools.

    A text with more characters than that is too wide either way.
    """
    if "maxlengthchars" in (own := {name.rpartition(":")[2]: value for name, value in unit.attributes.items()}):
        yield LengthLimit(most=_number(own["maxlengthchars"]))  # memoQ's, which is -1 if there is no limit
    most, least, most_bytes, least_bytes = (
        _number(unit.inherited(name)) for name in ("maxwidth", "minwidth", "maxbytes", "minbytes")
    )
    if (most or least) and (size_unit := unit.inherited("size-unit")) in (None, "char", "byte"):
        encoding = "utf-8" if size_unit == "byte" else None
        yield LengthLimit(most=most, least=least if least and size_unit else 0, encoding=encoding)
    if most_bytes or least_bytes:
        yield LengthLimit(most=most_bytes, least=least_bytes or 0, encoding="utf-8")


def _number(text: str | None) -> int | None:
    """0 and `*` both mean that there is no limit."""
    return int(match[1]) or None if text and (match := _NUMBER.fullmatch(text)) else None
