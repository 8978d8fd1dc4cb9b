"""ICU's MessageFormat, with its plural and select branches. Other dialects change what a simple argument is."""

import re

from joint_qe.text.placeholders.parts import (
    MAX_DEPTH,
    SELECT,
    Branch,
    Fault,
    Grammar,
    Parsed,
    Placeholder,
)
from joint_qe.text.plurals import CATEGORIES

CHOICE = re.compile(r"\{\s*+(?P<name>\w++)\s*+,\s*+(?P<kind>plural|selectordinal|select)\s*+,")
SIMPLE = re.compile(
    r"""\{ \s*+ (?P<name>\w++) \s*+
        (?: , \s*+ (?P<type>number|date|time|spellout|ordinal|duration) \s*+ (?: , (?P<style>[^{}]*+) )? )? \}""",
    re.VERBOSE,
)
_OFFSET = re.compile(r"\s*+offset:\s*+(\d++)")
_SELECTOR = re.compile(r"\s*+(?P<selector>=-?[0-9]++(?:\.[0-9]++)?|[\w-]++)\s*+\{")
_CLOSING = re.compile(r"\s*+\}")
_QUOTE = re.compile("''?")
_UNREADABLE = re.compile(r"\{[^{}]{0,40}+\}?")
_STYLES = ("short", "medium", "long", "full", "integer", "currency", "percent")
_TYPES = {None: "", "date": "date", "time": "date"}


class _Broken(Exception):
    """Nothing after this fault can be read."""


def _is_unknown_word(style: str) -> bool:
    """A pattern such as `yyyy` or `yMMMd` repeats its letters, or has capitals among them."""
    return style.isalpha() and style[1:].islower() and len(set(style)) > 3 and style.lower() not in _STYLES


class Parser:
    special = re.compile(r"[{}#]|''|'(?=[{}#])")
    counts_in_selects = False
    """Whether `#` is still the number in a select that is inside a plural."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.faults: list[Fault] = []

    @classmethod
    def parse(cls, text: str) -> Parsed:
        parser, found = cls(text), list[Placeholder]()
        try:
            parser._message(0, found, count=None, depth=0)
        except _Broken as broken:
            parser.faults.append(broken.args[0])
        return Parsed(found, parser.faults)

    def simple(self, start: int) -> Placeholder | None:
        if not (found := SIMPLE.match(self.text, start)):
            return None
        if _is_unknown_word(style := (found["style"] or "").strip()):  # stray, as an app may define a style
            reason = f"has the style {style[:40]}, which is read as a pattern; keep the source's style in English"
            self.faults.append(Fault(*found.span(), reason, is_stray=True))
        kind = _TYPES.get(found["type"], "number")
        return Placeholder(*found.span(), found["name"], kind, kind == "number")

    def stray(self, start: int) -> None:
        """ICU reads a closing brace outside any argument as text."""
        if unreadable := _UNREADABLE.match(self.text, start):
            raise _Broken(Fault(*unreadable.span(), "is not a placeholder such as {name} or {n, plural, ...}"))

    def _message(self, done: int, found: list[Placeholder], count: str | None, depth: int) -> int | None:
        """Reads to the brace that closes a branch, and gives its place. `count` is what `#` stands for."""
        while special := self.special.search(self.text, done):
            start, done = special.span()
            if special[0] == "}" and depth:
                return start
            if special[0] == "''":
                found.append(Placeholder(start, done, literal="'"))
            elif special[0] == "'":
                done = self._quotation(start, found) if count or self.text[done] != "#" else done
            elif special[0] == "#":
                found += [Placeholder(start, done, count, is_number=True)] if count else []
            elif placeholder := self._choice(start, count, depth) or self.simple(start):
                found.append(placeholder)
                done = placeholder.end
            else:
                self.stray(start)
        return None

    def _quotation(self, start: int, found: list[Placeholder]) -> int:
        found.append(Placeholder(start, start + 1, literal=""))
        for quote in _QUOTE.finditer(self.text, start + 1):
            found.append(Placeholder(*quote.span(), literal=quote[0][1:]))
            if quote[0] == "'":
                return quote.end()
        reason = "turns what follows into text; write the apostrophe as '' or ’"
        self.faults.append(Fault(start, start + 2, reason))
        return len(self.text)

    def _choice(self, start: int, count: str | None, depth: int) -> Placeholder | None:
        if not (head := CHOICE.match(self.text, start)):
            return None
        if depth >= MAX_DEPTH:
            raise _Broken(Fault(*head.span(), f"is inside {MAX_DEPTH} other choices; nest fewer"))
        is_select, branches = head["kind"] == SELECT, dict[str, Branch]()
        inner_count = head["name"] if not is_select else count if self.counts_in_selects else None
        offset = _OFFSET.match(self.text, head.end())
        done = (offset or head).end()
        while opening := _SELECTOR.match(self.text, done):
            selector, inside = opening["selector"], list[Placeholder]()
            end = self._message(opening.end(), inside, inner_count, depth + 1)
            if end is None:
                break
            if not (is_select or selector in CATEGORIES or selector.startswith("=")):
                reason = f"is not a plural category; keep {', '.join(CATEGORIES)} in English"
                self.faults.append(Fault(*opening.span("selector"), reason))
            elif selector in branches:
                self.faults.append(Fault(*opening.span("selector"), "has two branches; keep one"))
            branches[selector], done = Branch(selector, opening.end(), end, inside, selector == "other"), end + 1
        if not (branches and (closing := _CLOSING.match(self.text, done))):
            raise _Broken(Fault(*head.span(), "is not whole; each branch is a keyword and {text}, and a } ends them"))
        if "other" not in branches and self.needs_other(head["kind"]):
            self.faults.append(Fault(*head.span(), "has no branch named other, which it must have"))
        kind = "" if is_select else "number"
        own = Placeholder(start, closing.end(), head["name"], kind, choice=head["kind"], branches=[*branches.values()])
        return own._replace(offset=offset[1]) if offset else own

    def needs_other(self, kind: str) -> bool:
        return True


SIGN = re.compile(r"\{\s*+\w++\s*+[,}]")
GRAMMAR = Grammar("icu", Parser.parse, SIGN)
EVIDENT = Grammar("evident-icu", Parser.parse, CHOICE)
