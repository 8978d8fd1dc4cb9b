"""What an XLIFF file says of its units' placeholders: their syntax, and which units are the forms of one plural."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from joint_qe.documents.bilingual.format_flags import syntax_of_flags
from joint_qe.documents.bilingual.passages import Passage
from joint_qe.documents.bilingual.xliff_segments import Place
from joint_qe.documents.bilingual.xml import Node
from joint_qe.language_pairs import split_pair
from joint_qe.text.plurals import CATEGORIES, categories
from joint_qe.units import PluralForm

_BY_DATATYPE = {
    **dict.fromkeys(("java", "javapropertyresourcebundle", "javalistresourcebundle"), "java"),
    **dict.fromkeys(("csharp", "resx"), "dotnet"),
    "ng2.template": "angular",
}
_BY_ORIGINAL = {
    "android": re.compile(r"(?:strings|plurals)\.xml$"),
    "angular": re.compile(r"^ng2?\.template$"),
    "apple": re.compile(r"\.(?:strings|stringsdict|xcstrings)$"),
    "dotnet": re.compile(r"\.res[xw]$"),
    "flutter": re.compile(r"\.arb$"),
    "icu": re.compile(r"\+intl-icu\b"),
    "java": re.compile(r"\.properties$"),
}
_QT_CONTEXT, _GETTEXT_PLURALS = "x-trolltech-linguist-context", "x-gettext-plurals"
_NAMED_FORM = re.compile(rf"[\W_](?P<category>{'|'.join(CATEGORIES)})(?:\]|:dict/:string)?$")
"""Xcode ends an id in `/few:dict/:string` or `plural.few`, and other tools in `[few]` or `_few`."""


class _Member(NamedTuple):
    """A form's `name` is empty if only its position tells it. `is_whole` if its group must hold every form."""

    group: Hashable
    name: str = ""
    is_ordinal: bool = False
    is_whole: bool = False


def with_placeholder_constraints(passages: Iterable[Passage[Place]]) -> Iterator[Passage[Place]]:
    marked = ((passage, _membership(passage.place)) for passage in passages)
    for _, pairs in groupby(marked, key=lambda pair: pair[1].group):
        for passage, plural in _forms(list(pairs)):
            if (syntax := _syntax(passage.place.element)) or plural:
                passage = replace(passage, constraints=replace(passage.constraints, syntax=syntax, plural=plural))
            yield passage


def _syntax(unit: Node) -> str:
    """Weblate keeps a PO entry's flags in an attribute, and Qt's tools in an element."""
    element = unit.extension("po-flags")
    if flagged := syntax_of_flags(element.text if element else unit.attributes.get("weblate-flags", "")):
        return flagged
    if unit.parent and unit.parent.inherited("restype") == _QT_CONTEXT:
        return "qt"
    return _BY_DATATYPE.get(unit.inherited("datatype") or "") or _of_original((unit.inherited("original") or "")[-200:])


@lru_cache(maxsize=64)
def _of_original(name: str) -> str:
    return next((syntax for syntax, pattern in _BY_ORIGINAL.items() if pattern.search(name)), "")


def _membership(place: Place) -> _Member:
    unit = place.element
    if place.name and unit.name == "trans-unit":  # one sentence of a unit is no form
        return _alone()
    if unit.parent and unit.parent.attributes.get("restype") == _GETTEXT_PLURALS:
        return _Member(unit.parent)
    if switch := _attribute(unit, ":switch"):
        return _switched(unit, switch, next((_attribute(segment, ":case") for segment in place.statuses), ""))
    for name in (unit.attributes.get(attribute, "") for attribute in ("id", "resname", "name")):
        if not place.name and (found := _NAMED_FORM.search(name, max(0, len(name) - 30))):
            return _Member((unit.parent, name[: found.start()]), found["category"])
    return _alone()


def _alone() -> _Member:
    return _Member(object(), "other")


def _attribute(node: Node, ending: str) -> str:
    return next((value for name, value in node.attributes.items() if name.endswith(ending)), "")


def _switched(unit: Node, switch: str, case: str) -> _Member:
    """XLIFF 2.2 has a `switch` such as `gender:who plural:count`, and each segment a `case` such as `feminine one`."""
    kinds, values = [own.partition(":")[0] for own in switch.split()], case.split()
    if len(kinds) != len(values) or not kinds or kinds[-1] not in ("plural", "ordinal"):
        return _alone()
    name = f"={values[-1]}" if values[-1].isdecimal() else values[-1]
    return _Member((unit, *values[:-1]), name, kinds[-1] == "ordinal", is_whole=len(kinds) == 1)


def _forms(pairs: Sequence[tuple[Passage[Place], _Member]]) -> Iterator[tuple[Passage[Place], PluralForm | None]]:
    """An export may hold only the units that have changed, so a group of units need not have every form."""
    names = tuple(member.name for _, member in pairs)
    if not (pairs[0][1].is_whole or "" in names or (len(names) > 1 and {"few", "many", "other"} & set(names))):
        yield from ((passage, None) for passage, _ in pairs)  # step_one and step_two are no plural
        return
    general = pairs[names.index("other") if "other" in names else min(1, len(pairs) - 1) if "" in names else -1][0]
    for position, (passage, member) in enumerate(pairs):
        if member.name:
            all_names = names if member.is_whole and position == 0 else None
            yield passage, PluralForm(member.name, general.src, names=all_names, is_ordinal=member.is_ordinal)
        else:
            yield passage, PluralForm(str(position), general.src, _numbers(passage.lang, position, len(pairs)))


def _numbers(lang: str | None, position: int, count: int) -> tuple[int, ...] | None:
    """gettext's forms come without their rule. If CLDR has another count, only the last must show its number."""
    by_category = list(categories(split_pair(lang)[1] if lang else None).values())
    if len(by_category) == count:
        return by_category[position]
    return None if position == count - 1 else ()
