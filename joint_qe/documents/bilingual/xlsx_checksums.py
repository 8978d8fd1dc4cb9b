"""A checksum of each column that we wrote, kept as a hidden name of the workbook, where no reader meets it."""

import re
from collections.abc import Collection, Iterable

from joint_qe.documents.bilingual.xlsx_package import Package
from joint_qe.documents.bilingual.xml import Node, element
from joint_qe.documents.own_wording import checksum

_OURS = re.compile("joint_qe_[0-9a-f]{12}")


def column_checksum(name: str, texts: Iterable[str]) -> str:
    """The order does not count, since the user may sort the rows."""
    return "joint_qe_" + checksum("|".join([name, *sorted(checksum(text, 12) for text in texts if text.strip())]), 12)


def _is_ours(node: Node) -> bool:
    return bool(_OURS.fullmatch(node.attributes.get("name", "")))


def stored_checksums(package: Package) -> set[str]:
    return {node.attributes["name"] for node in package.xml(package.book).elements("definedName") if _is_ours(node)}


def with_checksums(package: Package, checksums: Collection[str]) -> bytes:
    """The workbook's part, with these in place of the stored ones."""
    file = package.xml(package.book)
    # The schema puts the names right after the others.
    nodes = file.elements("sheets", "functionGroups", "externalReferences", "definedNames")
    last = [node for node in nodes if node.parent and not node.parent.parent][-1]
    names = b"".join(element(last, "definedName", f'name="{name}" hidden="1"', b"1") for name in sorted(checksums))
    if last.name != "definedNames":
        return file.edited([(file.end(last), file.end(last), element(last, "definedNames", "", names))])
    earlier = [(node.start, file.end(node), b"") for node in last.children("definedName") if _is_ours(node)]
    return file.edited([*earlier, *file.around_content(last, b"", names)])
