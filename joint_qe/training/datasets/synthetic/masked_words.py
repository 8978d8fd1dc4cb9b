"""A wrong word that reads well, because a masked-word model proposed it without seeing the other side."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch

from joint_qe.errors import JointQeError, first_line
from joint_qe.records import Span
from joint_qe.text.words import is_unspaced
from joint_qe.training.datasets.synthetic import english
from joint_qe.training.datasets.synthetic.contrasts import Change, Group, Marked, contrast, replacing
from joint_qe.training.datasets.synthetic.corpus import PIVOT
from joint_qe.training.datasets.synthetic.entries import Entry
from joint_qe.training.datasets.synthetic.material import Drawer, Langs
from joint_qe.training.datasets.synthetic.swaps import replacing_english
from joint_qe.training.datasets.synthetic.word_lists import shares_stem

_WORD_START = "▁"
_PROPOSALS = 20
_DRAWN_AT_ONCE, _BATCH = 96, 16
_MOST_TRIES = 100
_FEWEST_WORDS, _MOST_WORDS = 3, 14
_FEWEST_LETTERS = 4
_VOWELS = "aeiouаеиоуыя"
_ENGLISH_ENDINGS = ("s", "ed", "ing", "ly")
_MOST_PIECES = 2
"""A proposal is one subword. If the words that it replaced were long and rare, that would give it away."""
_MOST_USES = 6
"""Of one proposal. A word such as `thing` fits almost anywhere, and would come to mean an error."""
_CLOSEST = 0.36
"""The cosine of two words' embeddings, above which they are too often synonyms that no list knows."""


class WordProposer:
    """`limit` is the most words that one split may ask for.

    It runs in fp32. PyTorch's dynamic int8 saves a third of the time, and then XLM-R proposes little but stop words.
    """

    def __init__(self, name: str, limit: int) -> None:
        from transformers import AutoModelForMaskedLM, AutoTokenizer
        from transformers.utils import logging

        self.limit = limit
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            model = AutoModelForMaskedLM.from_pretrained(name).eval()
            self._body, self._head = model.base_model, model.lm_head
        except (OSError, ValueError, AttributeError) as error:
            raise JointQeError(
                f"{name}: cannot load it ({first_line(error):.80}); give XLM-R as --masked-model, or --masked-words 0"
            ) from None
        self._embeddings = model.get_input_embeddings().weight.detach()
        self._centre = self._embeddings.mean(0)

    def pieces(self, word: str) -> list[int]:
        return self._tokenizer.encode(word, add_special_tokens=False)

    def closeness(self, word: str, other: str) -> float:
        first, second = (self._embeddings[self.pieces(each)].mean(0) - self._centre for each in (word, other))
        return float(torch.cosine_similarity(first, second, dim=0))

    @torch.inference_mode()
    def propose(self, gaps: Sequence[tuple[str, Span]]) -> list[list[str]]:
        """For each text, the words that could stand in its span, the likeliest first."""
        mask = self._tokenizer.mask_token_id
        inputs = [
            [self._tokenizer.cls_token_id, *self.pieces(text[:start].rstrip()), mask, *self._rest(text, end)]
            for text, (start, end) in gaps
        ]
        order = sorted(range(len(inputs)), key=lambda place: len(inputs[place]))
        states = {}
        for places in (order[first : first + _BATCH] for first in range(0, len(order), _BATCH)):
            batch = self._tokenizer.pad({"input_ids": [inputs[place] for place in places]}, return_tensors="pt")
            for place, own in zip(places, self._body(**batch).last_hidden_state, strict=True):
                states[place] = own[inputs[place].index(mask)]
        logits = self._head(torch.stack([states[place] for place in range(len(inputs))]))
        best = logits.topk(min(_PROPOSALS, logits.shape[-1])).indices.tolist()
        tokens = map(self._tokenizer.convert_ids_to_tokens, best)
        return [[token[1:] for token in own if token[0] == _WORD_START and token[1:]] for own in tokens]

    def _rest(self, text: str, start: int) -> list[int]:
        """The subwords after the gap, as they are in the whole text: a full stop alone would begin a word."""
        if start == len(text):
            text += "."  # or the model fills the gap with a punctuation mark
        encoded = self._tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        pieces = zip(encoded["input_ids"], encoded["offset_mapping"], strict=True)
        return [*(piece for piece, (_, end) in pieces if end > start), self._tokenizer.sep_token_id]


class _Gap(NamedTuple):
    """`spans` holds the word in each of the two languages, and `lang` is the one in which it is masked."""

    entry: Entry
    langs: Langs
    position: int
    spans: dict[str, Span]
    lang: str

    def word(self, lang: str) -> str:
        return self.entry.texts[lang][slice(*self.spans[lang])]


class FluentWords:
    def __init__(self, drawer: Drawer, proposer: WordProposer | None) -> None:
        self._drawer, self._proposer = drawer, proposer
        self._left = proposer.limit if proposer else 0
        self._ready: list[Group] = []
        self._uses: Counter[str] = Counter()

    def draw(self) -> Group | None:
        if not self._ready and self._left and self._proposer:
            self._refill(self._proposer)
        return self._ready.pop() if self._ready else None

    def _refill(self, proposer: WordProposer) -> None:
        gaps = []
        for _ in range(min(_DRAWN_AT_ONCE, self._left)):
            self._drawer.begin_group()
            if gap := next(filter(None, (self._gap(proposer) for _ in range(_MOST_TRIES))), None):
                gaps.append(gap)
        self._left = self._left - len(gaps) if gaps else 0
        proposals = proposer.propose([(gap.entry.texts[gap.lang], gap.spans[gap.lang]) for gap in gaps]) if gaps else []
        for gap, words in zip(gaps, proposals, strict=True):
            fresh = (word for word in words if self._uses[word] < _MOST_USES)
            new = next((word for word in fresh if self._is_wrong_but_fits(proposer, gap, word)), None)
            if new and (group := self._group(gap, new)):
                self._ready.append(group)
                self._uses[new] += 1

    def _gap(self, proposer: WordProposer) -> _Gap | None:
        drawer = self._drawer
        if not (drawn := drawer.sentence("short", lambda entry: _FEWEST_WORDS <= len(entry.words) <= _MOST_WORDS)):
            return None
        (entry, langs), pair = drawn, drawer.pair(*drawn, is_sure=True)
        linked = [position for position in pair.positions() if position in pair.src.links and position in pair.mt.links]
        # With nothing before the gap, the proposals seldom fit.
        if not (
            positions := [position for position in linked if position and english.is_content(entry.words[position])]
        ):
            return None
        spans = {langs[0]: pair.src.links[positions[0]], langs[1]: pair.mt.links[positions[0]]}
        gap = _Gap(entry, langs, positions[0], spans, langs[drawer.rng.random() < 0.6])
        word = gap.word(gap.lang)
        # The lists can rule out the synonyms only of a word that they know.
        if is_unspaced(word) or not drawer.lists.senses(gap.lang, word) or len(proposer.pieces(word)) > _MOST_PIECES:
            return None
        return gap

    def _is_wrong_but_fits(self, proposer: WordProposer, gap: _Gap, new: str) -> bool:
        lists, old, text = self._drawer.lists, gap.word(gap.lang), gap.entry.texts[gap.lang]
        if len(new) < _FEWEST_LETTERS or new[0].isupper() != old[0].isupper() or new[1:] != new[1:].lower():
            return False
        if new.casefold() in text.casefold() or lists.may_mean_the_same(gap.lang, old, new):
            return False
        if not _is_inflected_alike(gap.lang, old, new):
            return False
        if not lists.word_classes(gap.lang, new) & lists.word_classes(gap.lang, old):
            return False
        meant = gap.entry.words[gap.position]
        translations = [(PIVOT, meant), *((lang, gap.word(lang)) for lang in gap.langs)]
        if any(lists.senses(gap.lang, new) & lists.senses(*each) or shares_stem(new, each[1]) for each in translations):
            return False
        return not self._is_used_for_it(gap, new) and proposer.closeness(old, new) <= _CLOSEST

    def _is_used_for_it(self, gap: _Gap, new: str) -> bool:
        """Whether translators elsewhere render the one word by the other."""
        lexicon = self._drawer.material.lexicon
        if gap.lang != PIVOT:
            return lexicon(gap.lang).share_sentences(gap.entry.words[gap.position], new)
        return any(lexicon(lang).share_sentences(new, gap.word(lang)) for lang in gap.langs if lang != PIVOT)

    def _group(self, gap: _Gap, new: str) -> Group | None:
        replace = replacing_english if gap.lang == PIVOT else replacing
        src, mt = (
            replace(gap.entry.texts[lang], gap.spans[lang], new)
            if lang == gap.lang
            else Change(Marked(gap.entry.texts[lang], [gap.spans[lang]]))
            for lang in gap.langs
        )
        return contrast(gap.langs, src, mt, "major", self._drawer.rng)


def _is_inflected_alike(lang: str, old: str, new: str) -> bool:
    """A guess from the endings. In English the new word must also be one that carries meaning."""
    if lang != PIVOT:
        return old[-1] == new[-1] or not (old[-1] in _VOWELS or new[-1] in _VOWELS)
    return english.is_content(new.lower()) and all(old.endswith(end) == new.endswith(end) for end in _ENGLISH_ENDINGS)
