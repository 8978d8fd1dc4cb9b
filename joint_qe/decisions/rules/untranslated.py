"""A translation that is missing, or that is only its source again."""

from collections.abc import Iterator

from joint_qe.records import Finding
from joint_qe.text.markup import Plain


def missing_findings(src: str, mt: str, plain_src: Plain, plain_mt: Plain) -> Iterator[Finding]:
    if src.strip() and not mt.strip():
        yield Finding("untranslated", "the translation is missing", 0, len(src), "src")


def copy_findings(mt: str, plain_src: Plain, plain_mt: Plain, lang: str | None) -> Iterator[Finding]:
    yield from ()
