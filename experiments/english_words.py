"""Writes the list by which the `untranslated` rule tells English words from names, and from words that others share.

.venv/bin/python experiments/english_words.py DATA joint_qe/rules/english_words.tsv

DATA holds parallel/{android,tico19,tatoeba-laser}.jsonl.xz, with lang, src and mt, lexicon/wiktionary-wordnet.jsonl.xz,
whose src and mt are lists of lemmas, and tatoeba/deu-eng.zip.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import regex

from joint_qe.training.datasets.synthetic.corpus import read_tatoeba
from shipped_figures import read_rows

WORD = regex.compile(r"\p{L}+(?:['’]\p{L}+)?")
KEPT_SHARE = 0.25
"""A language shares a word if its translators keep it this often."""
FEWEST_TRANSLATORS = 30
FEWEST_DICTIONARIES = 15


def ordinary_words(sentences: Iterable[str]) -> set[str]:
    """Words that are mostly in lower case inside a sentence, and so are no names."""
    lower, capitalised = Counter[str](), Counter[str]()
    for sentence in set(sentences):
        for place, word in enumerate(WORD.findall(sentence.replace("’", "'"))):
            lower[word] += word.islower()
            capitalised[word.lower()] += place > 0 and not word.islower()
    return {word for word, count in lower.items() if count >= max(2, capitalised[word] / 2) and word.isascii()}


def widely_translated(lemmas: Iterable[dict]) -> set[str]:
    """Dictionary words that the sentences may lack."""
    counts = Counter(word for word, _ in {(word, row["lang"]) for row in lemmas for word in row["src"]})
    return {word for word, count in counts.items() if count >= FEWEST_DICTIONARIES and regex.fullmatch("[a-z]+", word)}


def sharing_languages(rows: Iterable[dict], lemmas: Iterable[dict]) -> dict[str, set[str]]:
    seen, kept = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for row in rows:
        translated = set(WORD.findall(row["mt"].lower()))
        # A row that was hardly translated says nothing of what its language borrows.
        words = set(WORD.findall(row["src"].lower()))
        for word in words if len(words) < 3 or len(words & translated) < 0.6 * len(words) else ():
            seen[word, target_of(row)] += 1
            kept[word, target_of(row)] += word in translated
    languages = defaultdict(set)
    for (word, language), count in seen.items():
        if kept[word, language] >= KEPT_SHARE * count:
            languages[word].add(language)
    for row in lemmas:
        for word in {lemma.lower() for lemma in row["src"]} & {lemma.lower() for lemma in row["mt"]}:
            languages[word].add(target_of(row))
    return languages


def target_of(row: dict) -> str:
    return regex.split("[-_]", row["lang"])[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()

    interface, *others = (
        read_rows(args.data / f"parallel/{n}.jsonl.xz") for n in ("android", "tico19", "tatoeba-laser")
    )
    rows = [*interface, *(row for corpus in others for row in corpus)]
    everyday = (english for english, _ in read_tatoeba(args.data / "tatoeba/deu-eng.zip"))
    words = ordinary_words([*(row["src"] for row in rows), *everyday])
    lemmas = read_rows(args.data / "lexicon/wiktionary-wordnet.jsonl.xz")
    words |= widely_translated(lemmas)
    languages = sharing_languages(rows, lemmas)
    translators = Counter(word for word, _ in {(row["src"].lower(), row["lang"]) for row in interface})
    lines = (
        f"{word}\t{int(translators[word] >= FEWEST_TRANSLATORS)}\t{' '.join(sorted(languages[word]))}\n"
        for word in sorted(words)
    )
    args.output.write_text("".join(lines))


if __name__ == "__main__":
    main()
