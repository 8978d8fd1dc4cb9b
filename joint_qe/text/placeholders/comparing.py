"""How a translation's placeholders differ from its source's, as the runtime would meet them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from joint_qe.records import Finding
from joint_qe.text.placeholders import pipes
from joint_qe.text.placeholders.forms import Form
from joint_qe.text.placeholders.parts import PLURAL, SELECT, Fault, Grammar, Parsed, Placeholder, at_any_depth

RULE_ID = "placeholder"
_GENDERS = frozenset({"male", "female", "masculine", "feminine", "neuter", "neutral", "nonbinary", "m", "f", "unknown"})
_STATED_POSITION = re.compile(r"%\d+\$")


@dataclass(frozen=True)
class Side:
    text: str
    parsed: Parsed

    def uses(self) -> list[Placeholder]:
        return [own for own in at_any_depth(self.parsed.placeholders) if own.argument not in ("", pipes.COUNT)]

    def quote(self, placeholder: Placeholder) -> str:
        return self.text[placeholder.start : min(placeholder.end, placeholder.start + 60)]


@dataclass(frozen=True)
class Comparison:
    """One grammar's reading of a unit. `general` is the source's form for most numbers, or else the source again."""

    grammar: Grammar
    source: Side
    general: Side
    translation: Side

    def findings(self, forms: Iterable[Form]) -> list[Finding]:
        """A string that the runtime cannot read has one finding, since the rest follows from it."""
        faults = self.translation.parsed.faults
        if fatal := [fault for fault in faults if not fault.is_stray]:
            return [self._at(fatal[0], fatal[0].reason)]
        if faults and not (self.source.parsed.faults or self.general.parsed.faults):
            return [self._at(faults[0], faults[0].reason)]
        return [*self._changed(forms), *self._selectors(), *self._offsets()]

    def _at(self, part: Placeholder | Fault, fault: str, severity: str = "error") -> Finding:
        return Finding.at(RULE_ID, "mt", self.translation.text, (part.start, part.end), fault, severity)

    def _changed(self, forms: Iterable[Form]) -> Iterator[Finding]:
        known = _by_argument(self.source) | _by_argument(self.general)
        added, retyped = dict[str, Placeholder](), dict[str, Finding]()
        for own in self.translation.uses():
            if own.argument not in known:
                if not own.is_optional:
                    added.setdefault(own.argument, own)
            elif own.type and not any(kind in (own.type, "") for kind in known[own.argument]):
                retyped.setdefault(own.argument, self._retyped(own, next(iter(known[own.argument].values()))))
        yield from retyped.values()
        missing: dict[str, tuple[Placeholder, Form, str]] = {}
        for form in forms:
            for lost, severity in self._lost(form):
                if lost.argument not in missing or missing[lost.argument][2] != "error":
                    missing[lost.argument] = lost, form, severity
        for new, gone in zip_longest(added.values(), missing.values()):
            if new and gone:
                yield self._at(new, f"is not in the source, which has {next(iter(known[gone[0].argument].values()))}")
            elif gone:
                yield self._missing(*gone)
            elif not self.grammar.replaces_prefixes:
                yield self._at(new, "is not in the source")

    def _retyped(self, own: Placeholder, theirs: str) -> Finding:
        if not own.argument.isdecimal():
            return self._at(own, f"is of another type than the source's {theirs}")
        written = self.translation.quote(own)
        may_have_moved = written[0] == "%" and not (
            _STATED_POSITION.match(written) or self.grammar.needs_every_position
        )
        advice = "; to move a placeholder, number all of them, as in %2$s" * may_have_moved
        return self._at(own, f"takes argument {own.argument}, which is {theirs} in the source{advice}")

    def _lost(self, form: Form) -> Iterator[tuple[Placeholder, str]]:
        """A form for one number need not show it. One for 0 and 1, as in French, should. Any other must."""
        lost = {name: own for name, own in form.needed.items() if not self._is_among(name, form)}
        if self._left_over:
            yield from ((own, "error") for own in self._left_over)
            return
        for name, own in lost.items():
            if name not in form.counts:
                yield own, "warning" if own.is_optional or form.is_free else "error"
            elif len(form.numbers) > 1:
                yield own, "warning" if max(form.numbers) == 1 else "error"

    @cached_property
    def _left_over(self) -> list[Placeholder]:
        if not self.grammar.needs_every_position:
            return []
        taken = {own.argument for own in self.translation.uses()}
        return [own for own in self.general.uses() if own.argument.isdecimal() and own.argument not in taken]

    def _is_among(self, argument: str, form: Form) -> bool:
        if argument in form.shown or not self.grammar.replaces_prefixes:
            return argument in form.shown
        return any(name.startswith(argument) and name not in form.needed for name in list(form.shown)[:50])

    def _in_source(self, lost: Placeholder) -> Placeholder | None:
        """None if only the general form has it."""
        return lost if self.source is self.general else self._source_uses.get(lost.argument)

    @cached_property
    def _source_uses(self) -> dict[str, Placeholder]:
        return {own.argument: own for own in reversed(self.source.uses())}

    def _missing(self, lost: Placeholder, form: Form, severity: str) -> Finding:
        fault = (
            f"is missing from the translation's form {form.name}" if form.name else "is missing from the translation"
        )
        if len(form.numbers) > 1:
            fault += f", which serves {_listed(form.numbers)}"
        if own := self._in_source(lost):
            return Finding.at(RULE_ID, "src", self.source.text, (own.start, own.end), fault, severity)
        return Finding(RULE_ID, f"{self.general.quote(lost)} {fault}", 0, len(self.translation.text), severity=severity)

    def _offsets(self) -> Iterator[Finding]:
        """With another offset, `#` is another number. That is right only if the sentence was reworded for it."""
        theirs: dict[str, list[str]] = {}
        for own in self.source.uses():
            if own.choice == PLURAL:
                theirs.setdefault(own.argument, []).append(own.offset)
        for own in self.translation.uses() if theirs else ():
            if own.choice == PLURAL and own.offset not in theirs.get(own.argument, [own.offset]):
                yield self._at(own, f"should have the source's offset:{theirs[own.argument][0][:20]}", "warning")

    def _selectors(self) -> Iterator[Finding]:
        """A select's keywords are the program's. A language may have other genders than the source's, or none."""
        theirs = _keywords(self.source)
        for argument, ours in _keywords(self.translation).items():
            lost = [word for word in theirs.get(argument, ()) if word not in ours]
            new = [word for word in ours if word not in theirs.get(argument, ours) and word.lower() not in _GENDERS]
            if new and lost:
                choice = ours[new[0]]
                yield self._at(choice, f"has the keyword {new[0]}, where the source has {lost[0]}; keep it as it is")
            elif needed := [word for word in lost if word.lower() not in _GENDERS]:
                yield self._at(next(iter(ours.values())), f"lacks the source's branch {needed[0]}")


def _by_argument(side: Side) -> dict[str, dict[str, str]]:
    """For each argument, how the text writes it for each of its types."""
    found: dict[str, dict[str, str]] = {}
    for own in side.uses():
        found.setdefault(own.argument, {}).setdefault(own.type, side.quote(own))
    return found


def _keywords(side: Side) -> dict[str, dict[str, Placeholder]]:
    """For each argument of a select, its keywords and the choice that first has each."""
    found: dict[str, dict[str, Placeholder]] = {}
    for choice in side.uses():
        for branch in choice.branches if choice.choice == SELECT else ():
            found.setdefault(choice.argument, {}).setdefault(branch.selector, choice)
    return found


def _listed(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:3])) + " and more" * (len(numbers) > 3)
