"""Text that has no place in a translation: the source itself, a third language, or a chatbot's own words."""

from joint_qe.text.words import is_unspaced
from joint_qe.training.datasets.scale import FLAWLESS
from joint_qe.training.datasets.synthetic import english
from joint_qe.training.datasets.synthetic.chatter import NOTES, PREFACES, REFUSALS
from joint_qe.training.datasets.synthetic.contrasts import Group, Right
from joint_qe.training.datasets.synthetic.corpus import PIVOT
from joint_qe.training.datasets.synthetic.edits import COPY_QUALITY, UNRELATED_QUALITY, leave_untranslated
from joint_qe.training.datasets.synthetic.entries import Entry
from joint_qe.training.datasets.synthetic.lexicon import words_of
from joint_qe.training.datasets.synthetic.material import Drawer
from joint_qe.training.datasets.synthetic.pairs import Spoiled
from joint_qe.training.datasets.synthetic.word_lists import shares_stem

_HALF_FOREIGN_QUALITY, _CHATTY_QUALITY = 30.0, 45.0
_FEWEST_WORDS = 6
_ENGLISH_CHATTER_SHARE, _TRANSLATED_CHATTER_SHARE = 0.4, 0.6


def copy_source(drawer: Drawer) -> Group | None:
    """Only where the translator kept none of the source's words, so that the copy is surely wrong."""
    if not (drawn := drawer.sentence()):
        return None
    entry, langs = drawn
    src, mt = (entry.texts[lang] for lang in langs)
    if _share_a_word(src, mt) or not any(english.is_content(word.lower()) for word in entry.words):
        return None
    return Group("-".join(langs), [Right(src, mt)], [Spoiled(src, src, "critical", [(0, len(src))], [], COPY_QUALITY)])


def copy_part(drawer: Drawer) -> Group | None:
    if not (drawn := drawer.sentence()):
        return None
    pair = drawer.pair(*drawn, is_sure=True)
    if is_unspaced(pair.src.text) or not (spoiled := leave_untranslated(pair)):
        return None
    return Group("-".join(drawn[1]), [Right(pair.src.text, pair.mt.text)], [spoiled])


def switch_language(drawer: Drawer) -> Group | None:
    """For one word, or for the second half.

    Never for all of it: a model is not told which language was asked for, and would see a good translation.
    """
    if not (drawn := drawer.sentence("multilingual", _has_a_third_language)):
        return None
    entry, langs = drawn
    if not (thirds := [lang for lang in entry.texts if lang in drawer.languages and lang not in langs]):
        return None
    pair, third = drawer.pair(entry, langs, is_sure=True), drawer.material.text(entry, drawer.rng.choice(thirds), True)
    mt, spoiled = pair.mt, None
    if is_unspaced(third.text) or _share_a_word(mt.text, third.text):
        return None
    if min(len(mt.words), len(third.words)) >= _FEWEST_WORDS and drawer.rng.random() < 0.7:
        kept, taken = (side.words[len(side.words) // 2][0] for side in (mt, third))
        text = mt.text[:kept] + third.text[taken:]
        spoiled = Spoiled(pair.src.text, text, "critical", [(kept, len(text))], [], _HALF_FOREIGN_QUALITY)
    elif positions := [p for p, span in third.links.items() if span[0] and english.is_content(entry.words[p])]:
        position = drawer.rng.choice(positions)
        if not _share_a_word(word := third.at(third.links[position]), pair.src.text):
            spoiled = pair.substitute(mt, position, word, "major")
    return Group("-".join(langs), [Right(pair.src.text, mt.text)], [spoiled]) if spoiled else None


def _has_a_third_language(entry: Entry) -> bool:
    return len(entry.texts) > 2 and len(entry.words) > 2


def _share_a_word(first: str, second: str) -> bool:
    ours, theirs = ([text[a:b] for a, b in words_of(text) if b - a > 2] for text in (first, second))
    return any(shares_stem(word, other) for word in ours for other in theirs)


def add_chatter(drawer: Drawer) -> Group | None:
    """A preface, a closing note or a refusal. Where the source says the same, the same words are right."""
    if not (drawn := drawer.sentence()):
        return None
    (entry, langs), rng = drawn, drawer.rng
    src, mt = (entry.texts[lang] for lang in langs)
    table = rng.choice([PREFACES, PREFACES, NOTES, REFUSALS])
    wordings = rng.choice(table)
    is_english = langs[1] not in wordings or rng.random() < _ENGLISH_CHATTER_SHARE
    spoken = PIVOT if is_english else langs[1]
    gap = rng.choice([" ", " ", "\n", "\n\n"])

    def with_chatter(text: str, lang: str) -> str:
        if table is REFUSALS:
            return wordings[lang]
        return wordings[lang] + gap + text if table is PREFACES else text + gap + wordings[lang]

    chatty, right = with_chatter(mt, spoken), Right(src, mt)
    start = len(mt + gap) if table is NOTES else 0
    quality = UNRELATED_QUALITY if table is REFUSALS else _CHATTY_QUALITY
    wrong = Spoiled(src, chatty, "critical", [(start, start + len(wordings[spoken]))], [], quality)
    if table is REFUSALS:
        wrong = wrong._replace(omissions=None)
    if spoken == langs[1] and langs[0] in wordings and rng.random() < _TRANSLATED_CHATTER_SHARE:
        right = Right(with_chatter(src, langs[0]), chatty, FLAWLESS)
    return Group("-".join(langs), [right], [wrong])
