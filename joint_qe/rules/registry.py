"""The table of rules, in the order in which they run."""

from joint_qe.rules import addresses, figures, glossary, inconsistent, language, loops, placeholders, tags, untranslated
from joint_qe.rules.rule import Rule

RULES: list[Rule] = [
    untranslated.RULE,
    placeholders.RULE,
    tags.RULE,
    figures.RULE,
    addresses.RULE,
    language.RULE,
    loops.RULE,
    glossary.RULE,
    inconsistent.RULE,
]
