"""Runs every rule on the rows of one job."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from joint_qe.decisions.calibration import Calibration
from joint_qe.decisions.rules.figures import address_findings, number_findings
from joint_qe.decisions.rules.glossary import Glossary
from joint_qe.decisions.rules.language import language_findings
from joint_qe.decisions.rules.markup import markup_findings
from joint_qe.formats.glossaries import read_glossary
from joint_qe.language_pairs import split_pair
from joint_qe.records import PLURAL_FORM, Estimate, Finding, Segment
from joint_qe.text.loops import find_loop
from joint_qe.text.markup import Plain


class Checker:
    """It remembers each source's first translation, so one job needs one checker.

    Args:
        lang: The language pair of rows that name none.
        calibration: Decides again on a row whose `copy` flag the glossary lifts.
    """

    def __init__(
        self, glossary: str | None = None, lang: str | None = None, calibration: Calibration | None = None
    ) -> None:
        self._lang, self._calibration = lang, calibration
        self._first: dict[bytes, tuple[bytes, object]] = {}
        self._glossary: Callable[[str | None], Glossary] | None = None
        if glossary:
            terms = read_glossary(glossary)
            self._glossary = cache(lambda pair: Glossary(terms.between(pair)))

    def __call__(self, segment: Segment, estimate: Estimate) -> Estimate:
        """A finding sends the row to review, and leaves its score alone."""
        src, mt, lang = segment.src, segment.mt, segment.lang or self._lang
        plain_src, plain_mt = Plain.of(src), Plain.of(mt)
        findings = [
            *markup_findings(src, mt, may_lose=PLURAL_FORM in (segment.context or "")),
            *number_findings(src, mt, plain_src, plain_mt),
            *address_findings(src, mt),
            *(language_findings(mt, plain_mt, split_pair(lang)[1]) if lang else ()),
            *self._inconsistencies(segment),
        ]
        if loop := find_loop(plain_src.text, plain_mt.text):
            findings.append(Finding.at("loop", "mt", mt, plain_mt.origin(loop), "repeats itself"))
        if self._glossary:
            glossary = self._glossary(lang)
            findings += glossary.findings(src, plain_src, plain_mt)
            if "copy" in estimate.flags and glossary.leaves_untranslated(plain_src):
                estimate = replace(estimate, flags=[flag for flag in estimate.flags if flag != "copy"])
                estimate = self._calibration.apply(estimate) if self._calibration else estimate
        return replace(estimate, findings=findings, decision="review" if findings else estimate.decision)

    def _inconsistencies(self, segment: Segment) -> Iterator[Finding]:
        if segment.src.strip() and segment.mt.strip():
            key = _digest(f"{[segment.system, segment.lang, segment.context]} {segment.src}")
            first, where = self._first.setdefault(key, (_digest(segment.mt), segment.id))
            if first != _digest(segment.mt):
                yield Finding("inconsistent", f"#{where} translates this source in another way", 0, len(segment.mt))


def _digest(text: str) -> bytes:
    return hashlib.blake2b(" ".join(text.split()).encode(), digest_size=10).digest()
