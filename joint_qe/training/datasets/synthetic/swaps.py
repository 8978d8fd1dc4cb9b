"""One word of a sentence swapped for another of its sort. Both sides are changed where their grammar allows it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial

import regex

from joint_qe.records import Span
from joint_qe.text.words import is_unspaced
from joint_qe.training.datasets.scale import FLAWLESS
from joint_qe.training.datasets.synthetic import english
from joint_qe.training.datasets.synthetic.contrasts import Change, Group, Marked, contrast, replacing
from joint_qe.training.datasets.synthetic.corpus import PIVOT
from joint_qe.training.datasets.synthetic.entries import NAMES, Entry
from joint_qe.training.datasets.synthetic.lexicon import words_of
from joint_qe.training.datasets.synthetic.material import Drawer
from joint_qe.training.datasets.synthetic.pairs import cased_like

_FEWEST_USES = 4
"""A rarer word would be seen in wrong rows alone."""
_COPIED_SHARE, _FEWEST_COPIES = 0.6, 3
_FAMILIAR_SHARE, _CODE_SHARE, _ONE_SIDED_SHARE = 0.5, 0.15, 0.2
_STEM_LETTERS = 4
_ARTICLE = regex.compile(r"\b([Aa])n? $")
_VOWEL_SOUND = regex.compile(r"(?!eu|one|uni|us[eu])[aeiou]|hour|honest", regex.IGNORECASE)
_FIGURE = regex.compile(r"(?<![\p{Latin}\d.,:-])[0-9]+(?![\p{Latin}\d]|[.,:]\d)")

Forms = Callable[[str, str, str], tuple[Sequence[str], str | None]]
"""From an English word, its replacement and a language, to the word's translations and the replacement's."""


class Swaps:
    def __init__(self, drawer: Drawer) -> None:
        self._drawer, self._rng, self._material = drawer, drawer.rng, drawer.material
        names = drawer.material.names
        not_cities = {*names["country"], *names["language"], *names["month"]}
        cities = {
            name: forms for name, forms in (drawer.lists.places | names["city"]).items() if name not in not_cities
        }
        sorts = {"city": cities} | {sort: names[sort] for sort in ("country", "day", "month")}
        # A name of several words may need an article.
        self._names = {sort: {n: forms for n, forms in own.items() if n.isalpha()} for sort, own in sorts.items()}
        self._name_lists = {sort: list(own) for sort, own in self._names.items()}
        self._familiar = {
            sort: [name for name in own if name in drawer.material.word_counts] for sort, own in self._names.items()
        }

    def name(self, sort: str) -> Group | None:
        """A city, a country, a day or a month."""
        names = self._names[sort]
        if not (drawn := self._find(sort, names)):
            return None
        entry, langs, position = drawn
        if sort == "country" and f"the {entry.words[position]}".lower() in entry.english.lower():
            return None
        is_familiar = self._rng.random() < _FAMILIAR_SHARE
        new = self._rng.choice(self._familiar[sort] if is_familiar else self._name_lists[sort])
        if not all(lang == PIVOT or (lang in names[new] and lang in names[entry.words[position]]) for lang in langs):
            return None

        def forms(old: str, new: str, lang: str) -> tuple[Sequence[str], str | None]:
            return [names[old][lang]], names[new][lang]

        group = self._swap(entry, langs, position, new, forms)
        # A name that no sentence has may come in only where it can be right too.
        return group if is_familiar or self._fits_both_sides(entry, langs, position, new, forms) else None

    def same_sort(self, sort: str) -> Group | None:
        """A number word, a colour, a unit or a currency."""
        table = english.SAME_SORT[sort]
        if not (drawn := self._find(sort, table)):
            return None
        entry, langs, position = drawn
        new = self._rng.choice(table[entry.words[position]])
        # Texts say `two` and `dollars` far more often than `nine` and `yen`, which would come to mean an error.
        is_balanced = self._fits_both_sides(entry, langs, position, new, self._usual_forms)
        if not is_balanced and self._rng.random() > _ONE_SIDED_SHARE:
            return None
        return self._swap(entry, langs, position, new, self._usual_forms)

    def opposite(self) -> Group | None:
        if not (drawn := self._find("opposite", self._opposites)):
            return None
        entry, langs, position = drawn
        new = self._rng.choice(self._opposites[entry.words[position]])

        def forms(old: str, new: str, lang: str) -> tuple[Sequence[str], str | None]:
            return self._drawer.lists.opposed.get((old.lower(), new.lower(), lang), ([], None))

        return self._swap(entry, langs, position, new, forms)

    def figure(self) -> Group | None:
        """Its last digit stays, since in many languages that decides the form of the noun."""
        if not (drawn := self._drawer.sentence("figure", lambda entry: _FIGURE.search(entry.english))):
            return None
        entry, langs = drawn
        old = self._rng.choice(_FIGURE.findall(entry.english))
        if old == "1":
            return None
        if len(old) == 1:
            new = self._rng.choice("234" if old in "234" else "56789")
        else:
            new = old[:-2] + self._rng.choice("123456789") + old[-1]
        changes = []
        for text in (entry.texts[lang] for lang in langs):
            if len(found := [match for match in _FIGURE.finditer(text) if match[0] == old]) != 1:
                return None
            changes.append(replacing(text, found[0].span(), new))
        return contrast(langs, changes[0], changes[1], "critical", self._rng, FLAWLESS)

    def copied_name(self) -> Group | None:
        """A person, a brand or a code, which translators leave as it is."""
        if not (drawn := self._find("copied", self._copied)):
            return None
        entry, langs, position = drawn
        new = self._rng.choice(self._copied[entry.words[position]])
        if not all(self._is_copied(new, lang) and self._is_copied(entry.words[position], lang) for lang in langs):
            return None
        return self._swap(entry, langs, position, new, lambda old, new, lang: ([old], new))

    def copy(self) -> Group | None:
        """Such a name alone, where a copy is right and another name is wrong."""
        is_code = self._rng.random() < _CODE_SHARE
        if not (names := [word for word in self._copied if word.isupper() == is_code]):
            return None
        old = self._rng.choice(names)
        new = self._rng.choice(self._copied[old])
        langs = self._drawer.direction(sorted(self._copies[old].keys() & self._copies[new].keys()))
        change = replacing(old, (0, len(old)), new)
        return contrast(langs, change, change, "critical", self._rng, FLAWLESS) if langs else None

    def _find(self, pool: str, words: Mapping[str, object]) -> tuple[Entry, Sequence[str], int] | None:
        """A sentence with one of the words, and its position."""

        def is_fit(entry: Entry) -> bool:
            return len(entry.words) > 1 and any(word in words for word in entry.words)

        if not (drawn := self._drawer.sentence(pool, is_fit)):
            return None
        entry, langs = drawn
        position = self._rng.choice([place for place, word in enumerate(entry.words) if word in words])
        return (entry, langs, position) if entry.words.count(entry.words[position]) == 1 else None

    def _swap(self, entry: Entry, langs: Sequence[str], position: int, new: str, forms: Forms) -> Group | None:
        if new in entry.words:
            return None
        src, mt = map(partial(self._change, entry, position, new, forms), langs)
        return contrast(langs, src, mt, "critical", self._rng) if src and mt else None

    def _fits_both_sides(self, entry: Entry, langs: Sequence[str], position: int, new: str, forms: Forms) -> bool:
        return all((change := self._change(entry, position, new, forms, lang)) and change.new for lang in langs)

    def _change(self, entry: Entry, position: int, new: str, forms: Forms, lang: str) -> Change | None:
        """None if the word cannot be found. Only a dictionary form is replaced, so that the new one fits."""
        text = entry.texts[lang]
        if lang == PIVOT:
            return replacing_english(text, words_of(text)[position], new)
        old_forms, new_form = forms(entry.words[position], new, lang)
        for form in old_forms:
            if span := _whole_word(text, form):
                if not new_form:
                    return Change(Marked(text, [span]))
                is_first = span[0] == 0 or form[0].islower()
                return replacing(text, span, cased_like(text[span[0] :], new_form) if is_first else new_form)
        inflected = [span for span in words_of(text) for form in old_forms if _is_form_of(text[slice(*span)], form)]
        span = inflected[0] if len(inflected) == 1 else self._material.text(entry, lang).links.get(position)
        return Change(Marked(text, [span])) if span else None

    def _usual_forms(self, old: str, new: str, lang: str) -> tuple[Sequence[str], str | None]:
        old_form, new_form = (self._usual_form(word, lang) for word in (old, new))
        return [old_form] if old_form else [], new_form

    def _usual_form(self, word: str, lang: str) -> str | None:
        lists = self._drawer.lists
        listed = self._material.names["unit"].get(word) or lists.adjectives.get(word, {})
        listed = listed or lists.currencies.get(word.removesuffix("s"), {})
        if lang in listed:
            return listed[lang]
        learnt = self._material.lexicon(lang).translate(word)
        # In a script without spaces, what is learnt may be a part of a word, or more than one.
        return None if not learnt or is_unspaced(learnt) else learnt

    @cached_property
    def _opposites(self) -> dict[str, list[str]]:
        table = {}
        for word, others in self._drawer.lists.opposites.items():
            known = [other for other in others if self._material.word_counts[other] >= _FEWEST_USES]
            if (
                known := [o for o in known if o not in english.TOO_MANY_SENSES]
            ) and word not in english.TOO_MANY_SENSES:
                table[word] = table[word.capitalize()] = known
        return table

    @cached_property
    def _copies(self) -> dict[str, dict[str, int]]:
        """For each name, the languages whose translators mostly keep it, and how often they did."""
        kept: dict[str, Counter[str]] = defaultdict(Counter)
        met: dict[str, Counter[str]] = defaultdict(Counter)
        for entry in self._drawer.entries:
            for word in entry.words[1:] if entry.domain != NAMES else ():
                if len(word) > 2 and word[0].isupper() and word.isalnum() and not self._is_common(word):
                    met[word].update(entry.texts.keys())
                    kept[word].update(lang for lang, text in entry.texts.items() if lang != PIVOT and word in text)
        return {
            word: {lang: count for lang, count in counts.items() if count >= _COPIED_SHARE * met[word][lang]}
            for word, counts in kept.items()
            if counts.total() >= _FEWEST_COPIES
        }

    def _is_common(self, word: str) -> bool:
        """An ordinary word in a title, or a name that has a kind of its own."""
        has_own_kind = any(word in names for names in (*self._names.values(), self._material.names["language"]))
        return has_own_kind or (word.istitle() and word.lower() in self._material.word_counts)

    def _is_copied(self, word: str, lang: str) -> bool:
        return lang == PIVOT or lang in self._copies[word]

    @cached_property
    def _copied(self) -> dict[str, list[str]]:
        """For each name, those of its shape: in capitals, or not."""
        shapes: dict[bool, list[str]] = defaultdict(list)
        for word in self._copies:
            shapes[word.isupper()].append(word)
        return {word: shapes[word.isupper()] for word in self._copies}


def replacing_english(text: str, span: Span, new: str) -> Change:
    """With the capital, and the `a` or `an`, that the new word needs."""
    before = with_fitting_article(text[: span[0]], new)
    new = cased_like(text[span[0] :], new)
    return Change(Marked(text, [span]), Marked(before + new + text[span[1] :], [(len(before), len(before + new))]))


def with_fitting_article(before: str, word: str) -> str:
    return _ARTICLE.sub(r"\1n " if _VOWEL_SOUND.match(word) else r"\1 ", before)


def _whole_word(text: str, form: str) -> Span | None:
    """Where the form stands, if it does so once, and not as a part of a longer word."""
    folded = text.lower()
    if len(folded) != len(text) or folded.count(form.lower()) != 1:
        return None
    start = folded.index(form.lower())
    starts, ends = zip(*words_of(text), strict=True)
    return (start, start + len(form)) if start in starts and start + len(form) in ends else None


def _is_form_of(word: str, lemma: str) -> bool:
    return len(lemma) >= _STEM_LETTERS and word.casefold().startswith(lemma.casefold()[: max(len(lemma) - 2, 3)])
