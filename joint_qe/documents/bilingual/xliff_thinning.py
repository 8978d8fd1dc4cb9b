"""Taking units out of XLIFF so that what remains is valid."""

from collections.abc import Collection, Iterator

from joint_qe.documents.bilingual.xliff_segments import UNIT_NAMES
from joint_qe.documents.bilingual.xml import Edit, Node, XmlFile, element
from joint_qe.documents.notes import AUTHOR

_CONTAINERS = ("group", "body", "file")
_REFERENCES = ("subFlows", "subFlowsStart", "subFlowsEnd")


def without_units(file: XmlFile, starts: Collection[int]) -> Iterator[Edit]:
    """The units that begin at these offsets go, and so does a group or a file that is left with nothing."""
    emptied: dict[Node | None, bool] = {}
    gone: list[Node] = []
    gone_ids: set[str | None] = set()
    references: list[Node] = []
    for node in file.elements(*UNIT_NAMES, "bin-unit", containers=_CONTAINERS):
        goes = emptied.pop(node, False) if node.name in _CONTAINERS else node.start in starts
        emptied[node.parent] = emptied.get(node.parent, True) and goes
        if goes:
            while gone and gone[-1].start > node.start:
                gone.pop()
            gone.append(node)
        if node.name == "unit":
            if goes:
                gone_ids.add(node.attributes.get("id"))
            else:
                references += _with_references(node)
        elif node.name == "file":  # ids are unique only within a file
            yield from (edit for code in references for edit in _references_mended(file, code, gone_ids))
            gone_ids, references = set(), []
    if gone and gone[0].name == "file" and emptied[gone[0].parent]:
        yield from _emptied(file, gone.pop(0))
    yield from map(file.removal, gone)


def _emptied(file: XmlFile, kept: Node) -> Iterator[Edit]:
    """XLIFF needs a file. That of 1.2 may have an empty body, and that of 2.x needs a group, which may be empty."""
    for node in file.elements(*UNIT_NAMES, containers=_CONTAINERS):
        if node.start == kept.start:
            break
        if node.name != "body" and node.parent and node.parent.name in ("body", "file"):
            yield file.removal(node)
    if kept.parent and not kept.parent.attributes.get("version", "1").startswith("1"):
        yield file.appended(kept, element(kept, "group", f'id="{AUTHOR}"', b""))


def _with_references(node: Node) -> Iterator[Node]:
    for code in node.descendants("ph", "pc", "sc", "ec"):
        yield from [code] if any(name in code.attributes for name in _REFERENCES) else ()
        yield from _with_references(code)


def _references_mended(file: XmlFile, code: Node, gone_ids: Collection[str | None]) -> Iterator[Edit]:
    for name in _REFERENCES:
        named = code.attributes.get(name, "").split()
        if len(kept := [each for each in named if each not in gone_ids]) < len(named):
            yield file.with_value(code, name, " ".join(kept))
