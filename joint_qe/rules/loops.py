"""A translation that repeats itself."""

from collections.abc import Iterator

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.loops import find_loop


def _check(subject: Subject) -> Iterator[Finding]:
    if loop := find_loop(subject.plain_src.text, subject.plain_mt.text):
        yield Finding.at("loop", "mt", subject.mt, subject.plain_mt.origin(loop), "repeats itself")


RULE = Rule("loop", "The translation repeats itself over and over.", "error", _check, needs_source=False)
