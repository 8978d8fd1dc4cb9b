"""Runs every rule on the rows of one job."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import replace

from joint_qe.decisions.calibration import Calibration
from joint_qe.decisions.rules.figures import address_findings, number_findings
from joint_qe.decisions.rules.glossary import Glossary
from joint_qe.decisions.rules.language import language_findings
from joint_qe.decisions.rules.markup import markup_findings
from joint_qe.decisions.rules.untranslated import copy_findings, is_one_language, missing_findings
from joint_qe.errors import JointQeError
from joint_qe.formats.glossaries import read_glossary
from joint_qe.language_pairs import split_pair
from joint_qe.records import PLURAL_FORM, Estimate, Finding, Segment
from joint_qe.text.loops import find_loop
from joint_qe.text.markup import Plain


class Checker:
    """
    Args:
        lang: The language pair of rows that name none.
        calibration: Decides again on a row whose `copy` flag is lifted.
        compares_rows: It then remembers each source's first translation, so one job needs one checker.
    """

    def __init__(
        self,
        glossary: str | None = None,
        lang: str | None = None,
        calibration: Calibration | None = None,
        compares_rows: bool = False,
    ) -> None:
        self._lang, self._calibration, self._compares_rows = lang, calibration, compares_rows
        self._first: dict[bytes, tuple[bytes, object]] = {}
        self._terms = read_glossary(glossary) if glossary else None
        self._glossaries: dict[str | None, Glossary] = {}

    def load_terms(self, langs: Collection[str | None]) -> list[str]:
        """For each of the job's language pairs, a line that counts its terms. If no pair has any, that is an error."""
        lines, errors = [], []
        for lang in sorted({lang or self._lang for lang in langs}, key=str) if self._terms else ():
            try:
                terms = self._terms_between(lang)
            except JointQeError as error:
                terms = {}
                errors.append(error)
            self._glossaries[lang] = Glossary(terms)
            lines.append(f"glossary: {len(terms):,} term{'s' * (len(terms) != 1)}" + f" for {lang}" * bool(lang))
        if errors and len(errors) == len(lines):
            raise errors[0]
        return lines

    def __call__(self, segment: Segment, estimate: Estimate) -> Estimate:
        """A finding sends the row to review, and leaves its score alone."""
        lang, plain_src, plain_mt = segment.lang or self._lang, Plain.of(segment.src), Plain.of(segment.mt)
        glossary = self._glossary(lang)
        is_rightly_copied = is_one_language(lang) or (glossary is not None and glossary.leaves_untranslated(plain_src))
        if is_rightly_copied and "copy" in estimate.flags:
            estimate = replace(estimate, flags=[flag for flag in estimate.flags if flag != "copy"])
            estimate = self._calibration.apply(estimate) if self._calibration else estimate

        # Where there is no translation, whatever else a rule would find follows from that.
        findings = list(missing_findings(segment.src, segment.mt, plain_src, plain_mt))
        if not (findings or is_rightly_copied):
            findings += copy_findings(segment.mt, plain_src, plain_mt, lang)
        if not findings:
            findings += _own_findings(segment, plain_src, plain_mt, lang)
            findings += glossary.findings(segment.src, plain_src, plain_mt) if glossary else ()
            findings += self._inconsistencies(segment, is_sound=not findings) if self._compares_rows else ()
        return replace(estimate, findings=findings, decision="review" if findings else estimate.decision)

    def _terms_between(self, lang: str | None) -> dict[str, list[str]]:
        return self._terms.between(lang) if self._terms else {}

    def _glossary(self, lang: str | None) -> Glossary | None:
        if self._terms and lang not in self._glossaries:  # a pipe's languages are not known beforehand
            self._glossaries[lang] = Glossary(self._terms_between(lang))
        return self._glossaries.get(lang)

    def _inconsistencies(self, segment: Segment, is_sound: bool) -> Iterator[Finding]:
        """Only a translation with no other finding becomes the one that later rows are held to."""
        if segment.src.strip() and segment.mt.strip():
            key = _digest(f"{[segment.system, segment.lang, segment.context]} {segment.src}")
            own = _digest(segment.mt), segment.id
            first, where = self._first.setdefault(key, own) if is_sound else self._first.get(key, own)
            if first != own[0]:
                yield Finding("inconsistent", f"#{where} translates this source in another way", 0, len(segment.mt))


def _own_findings(segment: Segment, plain_src: Plain, plain_mt: Plain, lang: str | None) -> Iterator[Finding]:
    """From the rules that need only the one row."""
    src, mt = segment.src, segment.mt
    yield from markup_findings(src, mt, may_lose=PLURAL_FORM in (segment.context or ""))
    yield from number_findings(src, mt, plain_src, plain_mt)
    yield from address_findings(src, mt)
    if lang:
        yield from language_findings(mt, plain_src, plain_mt, split_pair(lang)[1])
    if loop := find_loop(plain_src.text, plain_mt.text):
        yield Finding.at("loop", "mt", mt, plain_mt.origin(loop), "repeats itself")


def _digest(text: str) -> bytes:
    return hashlib.blake2b(" ".join(text.split()).encode(), digest_size=10).digest()
