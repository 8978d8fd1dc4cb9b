"""Glossaries: a table with a column for each language, or TBX."""

import re

from joint_qe.documents.glossaries.table import table_entries
from joint_qe.documents.glossaries.tbx import tbx_entries
from joint_qe.documents.glossaries.terms import Terms
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import read_bytes

_COMPRESSION = re.compile(r"\.(gz|xz|bz2)$")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".numbers")
_OTHER_FORMATS = tuple(
    f".{suffix}"
    for suffixes in ("tmx xlf xliff sdltb po pot", "json jsonl yaml yml properties", "md html htm doc docx rtf pdf zip")
    for suffix in suffixes.split()
)
_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|!DOCTYPE|martif|tbx)", re.IGNORECASE)


def read_glossary(path: str) -> Terms:
    name = _COMPRESSION.sub("", path.lower())
    if name.endswith(_WORKBOOKS):
        raise JointQeError(f"{path}: a workbook is not read as a glossary; save its sheet of terms as CSV UTF-8")
    if name.endswith(_OTHER_FORMATS):
        raise JointQeError(f"{path}: a .{name.rpartition('.')[2]} file is not read as a glossary; export CSV or TBX")
    content = read_bytes(path)
    is_tbx = name.endswith((".tbx", ".tbxm", ".xml")) or _XML.match(content)
    entries = tbx_entries(path, content) if is_tbx else table_entries(path, content)
    if not any(entry.says_something for entry in entries):
        raise JointQeError(
            f"{path} has no allowed term with a translation; give TBX, or CSV with a term and its translation in a row"
        )
    return Terms(path, entries)
