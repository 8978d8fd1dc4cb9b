"""TBX termbases: versions 2 and 3, and TBX-Min. A data category may be an attribute (DCA style) or a tag (DCT)."""

from collections.abc import Iterator

from joint_qe.documents.bilingual.xml import Node, XmlFile
from joint_qe.documents.glossaries.terms import Entry, allows, bans, checked, is_yes, tidied
from joint_qe.errors import JointQeError, located
from joint_qe.language_pairs import language_of_header

_ENTRIES = ("termEntry", "conceptEntry", "entry")
_LANGUAGES = ("langSet", "langSec", "langGroup")
_TERM_SECTIONS = ("tig", "ntig", "termSec", "termGrp", "termGroup")
_TERM_STATUSES = ("administrativestatus", "normativeauthorization", "termstatus", "usagestatus")
_GROUPS = ("termNoteGrp", "descripGrp", "adminGrp")


def tbx_entries(path: str, content: bytes) -> list[Entry]:
    file = XmlFile(path, content)
    entries = [_entry(file, node) for node in file.elements(*_ENTRIES)]
    if not entries and file.root.lower() not in ("martif", "tbx"):
        raise JointQeError(f"{path}, line 1: this is XML with the root <{file.root}>, and not TBX; export TBX or CSV")
    return entries


def _entry(file: XmlFile, node: Node) -> Entry:
    entry: Entry = {}
    is_banned = _is_banned(node)
    for section in node.descendants(*_LANGUAGES):
        stated = (section.attributes.get("xml:lang") or section.attributes.get("lang") or "").strip()
        if not stated:
            raise file.error(section.line, f'<{section.name}> names no language; add one, as in xml:lang="de"')
        with located(f"{file.name}, line {section.line}"):
            terms = [] if is_banned else [term for term in _allowed_terms(section) if term]
        if terms or is_banned or any(term.text.strip() for term in section.descendants("term")):
            entry.setdefault(language_of_header(stated) or stated, []).extend(terms)
    with located(f"{file.name}, line {node.line}"):
        return checked(entry)


def _allowed_terms(section: Node) -> Iterator[str]:
    """A status holds for every term in the section that has it."""
    if _is_banned(section):
        return
    for node in _children(section):
        if node.name == "term":
            yield tidied(node.text)
        elif node.name in _TERM_SECTIONS:
            yield from _allowed_terms(node)


def _is_banned(section: Node) -> bool:
    if "forbidden" in section.attributes.get("weblate-flags", ""):
        return True
    return any(_is_banned(node) if node.name in _GROUPS else _is_a_ban(node) for node in _children(section))


def _is_a_ban(node: Node) -> bool:
    category = node.attributes.get("type", node.name).lower()
    if bans(category.removeprefix("x-"), is_whole=True):  # as in <termNote type="forbidden">true</termNote>
        return is_yes(node.text)
    if category in _TERM_STATUSES and node.text.strip() and not (bans(node.text) or allows(node.text)):
        raise JointQeError(
            f"the status {node.text.strip()!r:.40} is not known to allow or forbid its term; "
            "write preferredTerm-admn-sts, admittedTerm-admn-sts or deprecatedTerm-admn-sts"
        )
    is_status = category.endswith(("status", "authorization", "usage"))
    return (is_status or node.name == "termNote" or category == "usagenote") and bans(node.text)


def _children(node: Node) -> Iterator[Node]:
    """Of any namespace, since in DCT style each module has its own."""
    return (item for item in node.content if isinstance(item, Node))
