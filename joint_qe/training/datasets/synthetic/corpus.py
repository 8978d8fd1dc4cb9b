"""Good parallel text: NTREX's news in many languages (Federmann et al. 2022), and Tatoeba's short pairs."""

import json
import lzma
import zipfile
from dataclasses import dataclass
from pathlib import Path

from joint_qe.errors import JointQeError, first_line

PIVOT = "en"
_ROW = '{"doc": "bbc.1", "text": {"en": "Good morning.", "de": "Guten Morgen."}}'


@dataclass(frozen=True)
class Line:
    """One sentence of a document, in every language."""

    doc: str
    texts: dict[str, str]


def read_multiparallel(path: Path) -> list[Line]:
    """A JSONL file, plain or xz-compressed, whose rows have `doc` and a `text` for each language."""
    try:
        content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        rows = content.decode("utf-8-sig").split("\n")
    except (lzma.LZMAError, UnicodeError) as error:
        raise JointQeError(f"{path}: cannot read it ({first_line(error):.80}); save it as UTF-8") from None
    lines: list[Line] = []
    for number, text in enumerate(rows, 1):
        if not text.strip():
            continue
        try:
            row = json.loads(text)
            line = Line(str(row["doc"]), {lang: sentence.strip() for lang, sentence in row["text"].items()})
        except (ValueError, KeyError, TypeError, AttributeError):
            raise JointQeError(f"{path}, line {number}: write each row as {_ROW}") from None
        languages = (lines[0] if lines else line).texts.keys()
        if line.texts.keys() != languages or PIVOT not in languages or len(languages) < 2:
            raise JointQeError(
                f"{path}, line {number}: give every row the same languages, {PIVOT} and at least one more"
            )
        if all(line.texts.values()) and not row.get("overlaps_test"):
            lines.append(line)
    if not lines:
        raise JointQeError(f"{path} has no sentences; write each row as {_ROW}")
    return lines


def read_tatoeba(path: Path) -> list[tuple[str, str]]:
    """The English and German of each line of manythings.org's deu-eng.zip."""
    try:
        with zipfile.ZipFile(path) as archive:
            rows = [line.split("\t") for line in archive.read("deu.txt").decode("utf-8-sig").splitlines()]
    except (zipfile.BadZipFile, KeyError, UnicodeError) as error:
        raise JointQeError(f"{path}: cannot read it ({first_line(error):.80}); give Tatoeba's deu-eng.zip") from None
    return [(row[0], row[1]) for row in rows if len(row) > 1]
