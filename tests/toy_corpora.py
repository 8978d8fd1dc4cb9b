"""Parallel text and word lists in toy languages, whose every word has one known translation."""

import random
from itertools import product

from tiny import write_jsonl

SHIFTS = {"en": 0, "de": 1, "fr": 2, "da": 3}
NOUNS = ["house", "table", "window", "garden", "letter", "bottle", "chair", "horse"]
ADJECTIVES = ["cheap", "expensive", "green", "yellow", "wooden", "round"]
NAMES = {
    "city": ["Oslo", "Lima", "Cairo", "Quito", "Dakar"],
    "country": ["Peru", "Kenya", "Spain", "Nepal"],
    "day": ["Monday", "Friday", "Sunday"],
    "month": ["June", "April", "October"],
    "language": ["Welsh", "Tamil", "Czech"],
    "currency": ["Euro", "Swiss Franc", "Thai Baht", "Swiss Mark"],
    "unit": ["minutes", "hours", "days"],
    "emoji": ["tiger", "rocket", "lemon", "anchor"],
}


def translated(text, lang, sign=1):
    """Each letter moves along the alphabet."""

    def moved(letter):
        first = ord("a" if letter.islower() else "A")
        return chr(first + (ord(letter) - first + sign * SHIFTS[lang]) % 26)

    return "".join(moved(letter) if letter.isalpha() else letter for letter in text)


def in_english(text, lang):
    return translated(text, lang, -1)


def rows_of(texts, domain, doc):
    return [
        {"lang": f"en-{lang}", "src": text, "mt": translated(text, lang), "domain": domain, "doc": doc}
        for text in texts
        for lang in ("de", "fr", "da")
    ]


def write_corpora(folder):
    pick = random.Random(0).choice
    frames = [
        lambda: f"We saw the {pick(ADJECTIVES)} {pick(NOUNS)} near {pick(NAMES['city'] + NAMES['country'])}.",
        lambda: f"That {pick(NOUNS)} is {pick(['', 'not '])}{pick(ADJECTIVES)} in {pick(NAMES['month'])}.",
        lambda: f"On {pick(NAMES['day'])} they waited {pick(['two', 'six', 'nine'])} {pick(NAMES['unit'])}.",
        lambda: f"My {pick(NOUNS)} cost {pick(range(20, 99))} {pick(['dollars', 'euros'])}, and you paid for it.",
    ]
    sentences = rows_of(sorted({pick(frames)() for _ in range(700)}), "conversation", "talk")
    strings = [f"{verb} {noun}" for verb, noun in product(["Show", "Hide", "Print", "Delete", "Remove"], NOUNS)]
    branded = [
        row | {"src": f"{row['src']} {brand}", "mt": f"{row['mt']} {brand}"}
        for row, brand in product(
            rows_of([f"Send {noun} by" for noun in NOUNS], "software", "app/send"), ["NFC", "USB"]
        )
    ]
    gendered = [
        row | {"wrong_gender": translated(f"{other} sold one {noun}.", row["lang"][3:])}
        for noun, (own, other) in product(NOUNS, [("He", "She"), ("She", "He")])
        for row in rows_of([f"{own} sold one {noun}."], "wiki", noun)
    ]
    rows = sentences + rows_of(strings, "software", "app/main") + branded + gendered
    write_jsonl(folder / "parallel/text.jsonl", rows)
    names = [row for sort, own in NAMES.items() for row in rows_of(own, "lexicon", f"cldr/{sort}")]
    write_jsonl(folder / "lexicon/cldr.jsonl", names)
    synsets = [([word], "n") for word in NOUNS] + [([word], "a") for word in ADJECTIVES]
    synsets += [(["house", "dwelling"], "n"), (["river"], "n"), (["swim"], "v")]
    write_jsonl(
        folder / "lexicon/wiktionary-wordnet.jsonl",
        [
            {"lang": f"en-{lang}", "synset": f"{n:08}-{kind}", "src": words, "mt": [translated(w, lang) for w in words]}
            for n, (words, kind) in enumerate(synsets)
            for lang in ("de", "fr", "da")
        ],
    )
    opposed = {"src": "cheap", "mt": ["difbq"], "src_opposite": "expensive", "mt_opposite": ["fyqfotjwf"]}
    write_jsonl(folder / "lexicon/antonyms.jsonl", [{"lang": "en-de", "synset": "00000008-a", **opposed}])
    return folder
