"""TBX termbases: versions 2 and 3, and TBX-Min. A data category may be an attribute (DCA style) or a tag (DCT)."""

from collections.abc import Iterator

from joint_qe.documents.bilingual.xml import Node, XmlFile
from joint_qe.documents.glossaries.statuses import allows, bans, forbids, is_yes
from joint_qe.documents.glossaries.terms import Entry, checked, tidied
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
    entry, ban = Entry(), _ban(node)
    for section in node.descendants(*_LANGUAGES):
        stated = (section.attributes.get("xml:lang") or section.attributes.get("lang") or "").strip()
        if not stated:
            raise file.error(section.line, f'<{section.name}> names no language; add one, as in xml:lang="de"')
        with located(f"{file.name}, line {section.line}"):
            terms = [(term, own) for term, own in _terms(section, ban) if term]
        if terms or ban:
            allowed, forbidden = [term for term, own in terms if not own], [term for term, own in terms if forbids(own)]
            entry.add(language_of_header(stated) or stated, allowed, forbidden)
    with located(f"{file.name}, line {node.line}"):
        return checked(entry)


def _terms(section: Node, ban: str) -> Iterator[tuple[str, str]]:
    """Each term, and the status that rules it out, if any. A status holds for every term in the section that has it."""
    ban = ban or _ban(section)
    for node in _children(section):
        if node.name == "term":
            yield tidied(node.text), ban
        elif node.name in _TERM_SECTIONS:
            yield from _terms(node, ban)


def _ban(section: Node) -> str:
    if "forbidden" in section.attributes.get("weblate-flags", ""):
        return "forbidden"
    stated = (_ban(node) if node.name in _GROUPS else _stated_ban(node) for node in _children(section))
    return next(filter(None, stated), "")


def _stated_ban(node: Node) -> str:
    category = node.attributes.get("type", node.name).lower().removeprefix("x-")
    if bans(category, is_whole=True):  # as in <termNote type="forbidden">true</termNote>
        return category if is_yes(node.text) else ""
    if category in _TERM_STATUSES and node.text.strip() and not (bans(node.text) or allows(node.text)):
        raise JointQeError(
            f"the status {node.text.strip()!r:.40} is not known to allow or forbid its term; "
            "write preferredTerm-admn-sts, admittedTerm-admn-sts or deprecatedTerm-admn-sts"
        )
    is_status = category.endswith(("status", "authorization", "usage"))
    may_ban = is_status or node.name == "termNote" or category == "usagenote"
    return node.text if may_ban and bans(node.text) else ""


def _children(node: Node) -> Iterator[Node]:
    """Of any namespace, since in DCT style each module has its own."""
    return (item for item in node.content if isinstance(item, Node))
