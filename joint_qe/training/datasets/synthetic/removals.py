"""A negation, a word or a clause that one side has and the other lacks."""

import regex

from joint_qe.records import Span
from joint_qe.text.words import is_unspaced
from joint_qe.training.datasets.synthetic import english
from joint_qe.training.datasets.synthetic.contrasts import Change, Group, Marked, Right, contrast
from joint_qe.training.datasets.synthetic.corpus import PIVOT
from joint_qe.training.datasets.synthetic.edits import drop_clause
from joint_qe.training.datasets.synthetic.entries import Entry
from joint_qe.training.datasets.synthetic.lexicon import words_of
from joint_qe.training.datasets.synthetic.material import Drawer
from joint_qe.training.datasets.synthetic.pairs import Text, cased_like
from joint_qe.training.datasets.synthetic.swaps import with_fitting_article

_NEGATORS = {
    **{"bg": "не", "ca": "no", "da": "ikke", "de": "nicht", "el": "δεν", "es": "no", "he": "לא", "hi": "नहीं"},
    **{"hu": "nem", "id": "tidak", "is": "ekki", "it": "non", "mk": "не", "ms": "tidak", "nb": "ikke", "nl": "niet"},
    **{"pl": "nie", "pt": "não", "ro": "nu", "ru": "не", "sv": "inte", "uk": "не", "vi": "không", "zh": "不"},
}
"""The languages that negate with one free word, without which a sentence is still whole."""
_NEGATION = regex.compile(r"\b(?:\w+n['’]t|cannot|not)\b", regex.IGNORECASE)
_NOT_PLAIN = regex.compile(
    r"\?|\b(?:any\w*|yet|n?ever|n?either|nor?|none|nothing|nobody|only|even|but|until|unless|without|whether|at all)\b",
    regex.IGNORECASE,
)
"""With these, a negation cannot come or go alone, or does not turn the meaning."""
_AFFIRMED = {"can't": "can", "cannot": "can", "won't": "will", "don't": "", "not": ""}
_NEEDS_ANOTHER_VERB_FORM = regex.compile(r"\b(?:does|did|do(?= not)|ai)(?:n['’]t| not)", regex.IGNORECASE)
_NEGATED = {"can": ["can't", "cannot"], "will": ["won't", "will not"], "am": ["am not"]} | {
    verb: [f"{verb}n't", f"{verb} not"] for verb in ("is", "are", "was", "were", "should", "could", "would")
}
_CLAUSE_BREAK = regex.compile(r"(?:[,;:.!?،।]\s+|[，；。！？、]\s*)(?=\w)")
_LAST_MARKS = regex.compile(r"[.!?。！？।؟]*$")
_BRACKET_OR_QUOTE = regex.compile(r"[\p{Ps}\p{Pe}\p{Pi}\p{Pf}\"¿¡]")
_FEWEST_CLAUSE_WORDS = 3
_MOST_SHARE_APART = 0.15
_FILLERS = frozenset(
    {"actually", "currently", "really", "simply", "certain", "particular", "whole", "entire", "little"}
)
"""Translators often leave these out, and rightly."""


def remove_negation(drawer: Drawer) -> Group | None:
    if not (drawn := drawer.sentence("negated", _is_plainly_negated)):
        return None
    entry, langs = drawn
    src, mt = (_affirmed_english(entry.english) if lang == PIVOT else _affirmed(entry, lang) for lang in langs)
    return contrast(langs, src, mt, "critical", drawer.rng)


def add_negation(drawer: Drawer) -> Group | None:
    """To the English side. Without these rows, a negation that is present would mostly be a right one."""
    drawn = drawer.sentence("affirmed", _can_be_negated)
    if not drawn or PIVOT not in drawn[1]:
        return None
    entry, langs = drawn
    position = next(place for place, word in enumerate(entry.words) if word in _NEGATED)
    (start, end), new = words_of(entry.english)[position], drawer.rng.choice(_NEGATED[entry.words[position]])
    span = (start + new.rfind(" ") + 1, start + len(new))
    negated = Change(Marked(entry.english, []), Marked(entry.english[:start] + new + entry.english[end:], [span]))
    src, mt = (negated if lang == PIVOT else Change(Marked(entry.texts[lang], [])) for lang in langs)
    return contrast(langs, src, mt, "critical", drawer.rng)


def _is_plainly_negated(entry: Entry) -> bool:
    if len(entry.words) < 2 or len(_NEGATION.findall(entry.english)) != 1:
        return False
    return not (_NOT_PLAIN.search(entry.english) or _NEEDS_ANOTHER_VERB_FORM.search(entry.english))


def _can_be_negated(entry: Entry) -> bool:
    has_verb = not _NEGATED.keys().isdisjoint(entry.words[:-1])
    return has_verb and not (_NEGATION.search(entry.english) or _NOT_PLAIN.search(entry.english))


def _affirmed_english(text: str) -> Change:
    (match,) = _NEGATION.finditer(text)
    word = match[0].lower().replace("’", "'")
    if not (new := _AFFIRMED.get(word, word.removesuffix("n't"))):
        return _removing(text, match.span())
    affirmed = text[: match.start()] + cased_like(match[0], new) + text[match.end() :]
    return Change(Marked(text, [match.span()]), Marked(affirmed, []))


def _affirmed(entry: Entry, lang: str) -> Change:
    text = entry.texts[lang]
    found = [(start, end) for start, end in words_of(text) if text[start:end].lower() == _NEGATORS.get(lang)]
    if len(found) != 1:
        return Change(Marked(text, None))
    # A Chinese negator may be a part of a word.
    return Change(Marked(text, found)) if is_unspaced(text) else _removing(text, found[0])


def _removing(text: str, span: Span) -> Change:
    """No double space or small first letter is left to give the edit away."""
    before, after = text[: span[0]], text[span[1] :]
    if not words_of(before):
        shorter = before + cased_like(text[span[0] :], after.lstrip())
    else:
        shorter = before.rstrip() + after if before[-1].isspace() else before + after.lstrip()
    return Change(Marked(text, [span]), Marked(shorter, []))


def remove_word(drawer: Drawer) -> Group | None:
    """An adjective or an adverb, before a word that stays."""
    if not (drawn := drawer.sentence("modified", lambda entry: _modifiers(drawer, entry))):
        return None
    entry, langs = drawn
    position, changes = drawer.rng.choice(_modifiers(drawer, entry)), []
    for lang in langs:
        side = drawer.material.text(entry, lang)
        # If the next word has no link of its own, the two may be one compound.
        if position + 1 not in side.links or position not in drawer.material.text(entry, lang, is_sure=True).links:
            return None
        span = side.links[position]
        change = Change(Marked(side.text, [span])) if is_unspaced(side.text) else _removing(side.text, span)
        if lang == PIVOT and change.new:
            before = with_fitting_article(side.text[: span[0]], entry.words[position + 1])
            change = Change(change.old, Marked(before + change.new.text[span[0] :], []))
        changes.append(change)
    return contrast(langs, changes[0], changes[1], "major", drawer.rng)


def _modifiers(drawer: Drawer, entry: Entry) -> list[int]:
    positions = []
    for position, (word, following) in enumerate(zip(entry.words, entry.words[1:], strict=False)):
        if word.islower() and word not in english.MINOR_WORDS and english.is_content(following):
            classes = drawer.lists.word_classes(PIVOT, word)
            is_adjective = "a" in classes and "v" not in classes and "n" in drawer.lists.word_classes(PIVOT, following)
            is_modifier = is_adjective or (classes == {"r"} and word.endswith("ly"))
            if is_modifier and word not in _FILLERS and f"{word} {following}" in entry.english:
                positions.append(position)
    return positions


def remove_last_clause(drawer: Drawer) -> Group | None:
    """Where both sides break at the same place, the first clause alone is a right row too."""
    if not (drawn := drawer.sentence("clauses", _has_clauses)):
        return None
    entry, langs = drawn
    pair = drawer.pair(entry, langs)
    breaks = [list(_CLAUSE_BREAK.finditer(side.text)) for side in (pair.src, pair.mt)]
    if not breaks[0] or len(breaks[0]) != len(breaks[1]) or _BRACKET_OR_QUOTE.search(pair.src.text + pair.mt.text):
        return None
    src_break, mt_break = breaks[0][-1], breaks[1][-1]
    shared = pair.src.links.keys() & pair.mt.links.keys()
    in_src = {position for position in shared if pair.src.links[position][0] >= src_break.end()}
    in_mt = {position for position in shared if pair.mt.links[position][0] >= mt_break.end()}
    apart = abs(src_break.end() / len(pair.src.text) - mt_break.end() / len(pair.mt.text))
    if not in_src or in_src != in_mt or apart > _MOST_SHARE_APART:
        return None
    if len(words_of(pair.src.text[src_break.end() :])) < _FEWEST_CLAUSE_WORDS:
        return None
    return contrast(langs, _cut(pair.src, src_break), _cut(pair.mt, mt_break), "critical", drawer.rng)


def _cut(side: Text, at: "regex.Match[str]") -> Change:
    ending = _LAST_MARKS.findall(at[0].strip())[0] or _LAST_MARKS.findall(side.text)[0]
    return Change(Marked(side.text, [(at.end(), side.words[-1][1])]), Marked(side.text[: at.start()] + ending, []))


def remove_any_clause(drawer: Drawer) -> Group | None:
    """From the translation alone, and only if the source shows where."""
    if not (drawn := drawer.sentence("clauses", _has_clauses)):
        return None
    pair = drawer.pair(*drawn)
    spoiled = drop_clause(pair)
    if not (spoiled and spoiled.omissions) or len(words_of(pair.src.at(spoiled.omissions[0]))) < _FEWEST_CLAUSE_WORDS:
        return None
    return Group("-".join(drawn[1]), [Right(pair.src.text, pair.mt.text)], [spoiled])


def _has_clauses(entry: Entry) -> bool:
    return len(entry.words) > 2 * _FEWEST_CLAUSE_WORDS and bool(_CLAUSE_BREAK.search(entry.english))
