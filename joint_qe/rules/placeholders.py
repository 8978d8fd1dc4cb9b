"""A placeholder, which the software fills in, is lost, added or broken.

A source and its translation are read with the same grammars, and their arguments are compared as the runtime would.
"""

from collections.abc import Iterator

from joint_qe.records import Finding
from joint_qe.rules.keys import may_be_key
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.placeholders.comparing import RULE_ID, Comparison, Side
from joint_qe.text.placeholders.finding import NONE, read, unexpected
from joint_qe.text.placeholders.forms import Form, forms, numbers_for, plural_form, shown_by


def _check(subject: Subject) -> Iterator[Finding]:
    syntax, plural = subject.syntax, subject.unit.constraints.plural
    found = []
    for grammar, parsed in read(subject.src, syntax).items() if syntax != NONE else ():
        source = general = Side(subject.src, parsed)
        if plural and plural.general_source != subject.src:
            general = Side(plural.general_source, read(plural.general_source, syntax)[grammar])
        comparison = Comparison(grammar, source, general, Side(subject.mt, read(subject.mt, syntax)[grammar]))
        found += comparison.findings(_forms(subject, comparison))
    if not found:
        added = unexpected(subject.mt, subject.src, syntax, subject.unit.constraints.syntax)
        found = [Finding.at(RULE_ID, "mt", subject.mt, (own.start, own.end), "is not in the source") for own in added]
    if found and not may_be_key(subject.unit):
        yield from found


def _forms(subject: Subject, comparison: Comparison) -> Iterator[Form]:
    source, translation = comparison.source.parsed.placeholders, comparison.translation.parsed.placeholders
    if not (plural := subject.unit.constraints.plural):
        yield from forms(source, translation, subject.target_language)
        return
    numbers = plural.numbers
    own = numbers_for(plural.name, subject.target_language, plural.is_ordinal, ()) if numbers is None else numbers
    general = comparison.general.parsed.placeholders
    yield plural_form(shown_by(translation), shown_by(source), shown_by(general), own)


RULE = Rule(RULE_ID, "A placeholder, which the software fills in, is lost, added or broken.", "error", _check)
