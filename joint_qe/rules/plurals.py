"""A plural lacks a form that the target language needs.

It is only a warning where the app can still read well: the plural shows no number, its default can serve the missing
category, or the translation has no plural at all.
"""

from collections.abc import Iterator, Mapping, Sequence

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.placeholders import pipes
from joint_qe.text.placeholders.finding import NONE, read
from joint_qe.text.placeholders.forms import lacked_categories
from joint_qe.text.placeholders.parts import ORDINAL, PLURAL, Placeholder, at_any_depth
from joint_qe.text.plurals import categories, missing_categories
from joint_qe.units import PluralForm


def _check(subject: Subject) -> Iterator[Finding]:
    if plural := subject.unit.constraints.plural:
        yield from _of_group(subject, plural)
    if ("{" in subject.src or "|" in subject.src) and (syntax := subject.syntax) != NONE:
        readings = zip(read(subject.src, syntax).values(), read(subject.mt, syntax).values(), strict=True)
        for theirs, ours in readings:
            if all(fault.is_stray for fault in ours.faults):
                yield from _of_choices(subject, _plurals(theirs.placeholders), _plurals(ours.placeholders))
            if pipes.NAME in syntax.split():
                return  # every grammar has the same forms


def _of_group(subject: Subject, plural: PluralForm) -> Iterator[Finding]:
    if plural.fault:
        yield Finding("plural", plural.fault, 0, len(subject.mt))
    if plural.names is not None:
        lacks = _listed(missing_categories(plural.names, subject.target_language, plural.is_ordinal))
        lacks += [] if "other" in plural.names else ["other"]
        if lacks:
            yield Finding("plural", f"the plural lacks {', '.join(lacks)}", 0, len(subject.mt))


def _plurals(placeholders: Sequence[Placeholder]) -> list[Placeholder]:
    return [own for own in at_any_depth(placeholders) if own.choice in (PLURAL, ORDINAL)]


def _of_choices(subject: Subject, theirs: Sequence[Placeholder], ours: Sequence[Placeholder]) -> Iterator[Finding]:
    language = subject.target_language
    for choice in ours:
        if choice.argument != pipes.COUNT:
            selectors, needed_here = [each.selector for each in choice.branches], lacked_categories(choice, language)
            if lacks := _listed(needed_here or missing_categories(selectors, language, choice.choice == ORDINAL)):
                message = f"the plural of {choice.argument} lacks {', '.join(lacks)}"
                yield _at(choice, "mt", subject.mt, message, "error" if needed_here else "warning")
        elif 1 < len(choice.branches) < len(needed := categories(language)):
            # Frameworks that part forms with a bar have tables of their own, which CLDR only comes near.
            message = f"the plural has {len(choice.branches)} forms, and the language has {', '.join(needed)}"
            yield _at(choice, "mt", subject.mt, message, "warning")
    kept = {choice.argument for choice in ours} | {pipes.COUNT}
    for choice in theirs:
        if choice.argument not in kept and len(needed := categories(language, choice.choice == ORDINAL)) > 1:
            kept.add(choice.argument)
            message = f"the translation has no plural of {choice.argument}, and the language has {', '.join(needed)}"
            yield _at(choice, "src", subject.src, message, "warning")


def _at(choice: Placeholder, side: str, text: str, message: str, severity: str = "error") -> Finding:
    return Finding("plural", message, choice.start, choice.end, side, text[choice.start : choice.end], severity)


def _listed(lacked: Mapping[str, int]) -> list[str]:
    return [f"{name} (for {number})" for name, number in lacked.items()]


RULE = Rule("plural", "A plural lacks a form that the target language needs.", "error", _check, needs_source=False)
