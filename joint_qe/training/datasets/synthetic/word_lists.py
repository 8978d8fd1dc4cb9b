"""What the published word lists say of a word: its synonyms, its opposites, its translations and its word class."""

from collections import defaultdict
from pathlib import Path

from joint_qe.training.datasets.published_rows import find_file, read_rows
from joint_qe.training.datasets.synthetic import english
from joint_qe.training.datasets.synthetic.corpus import PIVOT

_ROW = {"lang": str, "synset": str, "mt": list}
_FIRST_PLACE, _LAST_PLACE = "08691669-n", "09178727-n"
"""WordNet 3.0 numbers its named towns and regions in one run, and its currencies in another."""
_FIRST_CURRENCY, _LAST_CURRENCY = "13661273-n", "13709992-n"
_SHARED_LETTERS, _LONGEST_ENDING = 4, 3
_ENGLISH_ENDINGS = (("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""), ("d", ""), ("ed", ""), ("ing", ""), ("ing", "e"))


class WordLists:
    """
    Attributes:
        places: Each town's or region's name, by its English name and then by language.
        adjectives: The same for adjectives, among which are colours and number words.
        currencies: The same for currencies.
        opposites: The English opposites of each English word.
        opposed: For an English word, its opposite and a language: the word's translations, and the opposite's first.
    """

    def __init__(self, folder: Path) -> None:
        self._synsets: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.places: dict[str, dict[str, str]] = defaultdict(dict)
        self.adjectives: dict[str, dict[str, str]] = defaultdict(dict)
        self.currencies: dict[str, dict[str, str]] = defaultdict(dict)
        first_senses: dict[str, str] = {}
        seen = set()
        rows = read_rows(find_file(folder, "wiktionary-wordnet"), _ROW | {"src": list})
        for row in sorted((row for row in rows if row["src"] and row["mt"]), key=lambda row: row["synset"]):
            lang, synset, name = row["lang"].removeprefix(f"{PIVOT}-"), row["synset"], row["src"][0]
            for word in row["mt"]:
                self._synsets[lang][word.casefold()].append(synset)
            for word in row["src"]:
                if (word, synset) not in seen:
                    seen.add((word, synset))
                    self._synsets[PIVOT][word.casefold()].append(synset)
            if synset.endswith("-n") and _FIRST_PLACE <= synset <= _LAST_PLACE and name.istitle():
                self.places[name].setdefault(lang, row["mt"][0])
            elif synset.endswith("-n") and _FIRST_CURRENCY <= synset <= _LAST_CURRENCY:
                self.currencies[name].setdefault(lang, row["mt"][0])
            elif synset.endswith("-a") and first_senses.setdefault(name, synset) == synset:
                self.adjectives[name][lang] = row["mt"][0]

        self.opposites: dict[str, list[str]] = defaultdict(list)
        self.opposed: dict[tuple[str, str, str], tuple[list[str], str]] = {}
        keys = _ROW | {"src": str, "src_opposite": str, "mt_opposite": list}
        for row in read_rows(find_file(folder, "antonyms"), keys):
            word, opposite, lang = row["src"], row["src_opposite"], row["lang"].removeprefix(f"{PIVOT}-")
            # A noun's opposite may have another gender, and so need another article.
            if row["mt_opposite"] and not row["synset"].endswith("-n"):
                self.opposed.setdefault((word, opposite, lang), (row["mt"], row["mt_opposite"][0]))
            if opposite not in self.opposites[word]:
                self.opposites[word].append(opposite)
        for table in (english.OPPOSITES, english.INTERFACE_OPPOSITES):
            for word, others in table.items():
                self.opposites[word] += [other for other in others if other not in self.opposites[word]]

    def senses(self, lang: str, word: str) -> set[str]:
        """The synsets of the word, and of any lemma that it may be a form of. They are the same in every language."""
        word, known = word.casefold(), self._synsets[lang]
        if lang == PIVOT:
            lemmas = [word.removesuffix(old) + new for old, new in _ENGLISH_ENDINGS if word.endswith(old)]
        else:
            lemmas = [word[:-cut] for cut in range(1, _LONGEST_ENDING + 1) if len(word) - cut >= _SHARED_LETTERS]
        return {synset for lemma in (word, *lemmas) for synset in known.get(lemma, ())}

    def word_classes(self, lang: str, word: str) -> set[str]:
        """Of `n`, `v`, `a` and `r`: noun, verb, adjective and adverb."""
        return {synset[-1] for synset in self.senses(lang, word)}

    def may_mean_the_same(self, lang: str, word: str, other: str) -> bool:
        word, other = word.casefold(), other.casefold()
        if other in self.opposites.get(word, ()) and lang == PIVOT:
            return False
        is_listed = lang == PIVOT and other in english.NEAR_SYNONYMS.get(word, ())
        return is_listed or shares_stem(word, other) or bool(self.senses(lang, word) & self.senses(lang, other))


def shares_stem(word: str, other: str) -> bool:
    word, other = word.casefold(), other.casefold()
    shorter, longer = sorted((word, other), key=len)
    return word[:_SHARED_LETTERS] == other[:_SHARED_LETTERS] or (len(shorter) > 2 and shorter in longer)
