"""What the header of a PO file says: its charset, its languages and its rule for plurals."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from joint_qe.documents.bilingual.passages import pair_of
from joint_qe.documents.bilingual.po_plurals import PluralRule
from joint_qe.documents.bilingual.po_syntax import Entry
from joint_qe.language_pairs import language_of_header, split_pair

_SCRIPTS = {
    **dict.fromkeys(("latin", "latn", "ijekavianlatin", "iqtelif"), "Latn"),
    **dict.fromkeys(("cyrillic", "cyrl"), "Cyrl"),
    **dict.fromkeys(("devanagari", "deva"), "Deva"),
    **dict.fromkeys(("arabic", "arab"), "Arab"),
}
"""By a locale's modifier. Others, such as `@euro`, name no script."""


@dataclass(frozen=True)
class Header:
    """Its fields, with their names in lower case."""

    fields: dict[str, str]

    @classmethod
    def among(cls, entries: Iterable[Entry]) -> "Header":
        text = next((entry.translations[0] for entry in entries if entry.is_header), "")
        lines = (line.partition(":") for line in text.split("\n"))
        return cls({name.strip().lower(): value.strip() for name, _, value in lines})

    @property
    def charset(self) -> str | None:
        """A template has the word CHARSET in its place."""
        stated = re.search(r"charset=\s*([\w.:-]+)", self.fields.get("content-type", ""), re.IGNORECASE)
        return stated[1] if stated and stated[1] != "CHARSET" else None

    @property
    def plural_rule(self) -> PluralRule:
        return PluralRule.of(self.fields.get("plural-forms", ""))

    def lang(self, asked: str | None) -> str | None:
        """The file's own pair. `asked` fills in what it leaves unsaid; failing that, the source is English."""
        asked_source, asked_target = split_pair(asked) if asked else (None, None)
        source = _tag(self.fields.get("x-source-language", ""))
        target = _tag(self.fields.get("language") or self.fields.get("x-language", ""))
        return pair_of(_filled_in(source, asked_source) or "en", _filled_in(target, asked_target))


def _tag(locale: str) -> str | None:
    """Such as `sr_Latn_RS` for `sr_RS.UTF-8@latin`. A template's `LANGUAGE` or `ll_CC` names no language."""
    from langcodes import Language, tag_is_valid

    name, _, modifier = locale.partition("@")
    name = name.partition(".")[0].replace("-", "_")
    if not tag_is_valid(name):
        return language_of_header(name)
    stated, (language, *rest) = Language.get(name), name.split("_")
    script = None if stated.script else _SCRIPTS.get(modifier.lower())
    return "_".join(filter(None, [language, script, *rest])) if stated.language else None


def _filled_in(stated: str | None, asked: str | None) -> str | None:
    """`zh_Hant` says more than `zh`, and nothing against it."""
    says_more = stated and asked and asked.lower().replace("-", "_").startswith(f"{stated.lower()}_")
    return asked if says_more or not stated else stated
