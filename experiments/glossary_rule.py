"""False alarms and misses of the glossary rule on people's translations, and what a large glossary costs.

.venv/bin/python experiments/glossary_rule.py forms TEXT.jsonl.xz WORDNET.jsonl.xz
.venv/bin/python experiments/glossary_rule.py names TEXT.jsonl.xz CLDR.jsonl.xz
.venv/bin/python experiments/glossary_rule.py speed TEXT.jsonl.xz WORDNET.jsonl.xz

TEXT is NTREX, or has rows with lang, src and mt. `forms` needs `pip install simplemma`, a lemmatiser with dictionaries,
which says what each word is a form of. The rule does not use it.
"""

import argparse
import csv
import json
import lzma
import random
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from joint_qe.documents.glossaries.opening import read_glossary
from joint_qe.records import Finding, Segment
from joint_qe.rules.checker import Checker
from joint_qe.rules.glossary import RULE, Glossary
from joint_qe.rules.rule import Subject
from joint_qe.units import Unit

LEMMATISED = "bg ca cs da de el es et fi fr hi hu id it lt nl pl pt ro ru sk sv tr uk"
NAMES = ("cldr/country", "cldr/city", "cldr/day")
SAMPLE, LARGE = 1000, 20_000

Pair = tuple[str, str]


class Form(NamedTuple):
    """An inflected word in its sentence, and a sentence with no form of its lemma."""

    lemma: str
    word: str
    sentence: str
    other_sentence: str


def rows_of(path: Path) -> Iterator[dict[str, Any]]:
    with lzma.open(path, "rt") as lines:
        yield from map(json.loads, lines)


def pairs_by_language(path: Path) -> dict[str, list[Pair]]:
    pairs = defaultdict(list)
    for row in rows_of(path):
        texts = row.get("text") or {"en": row["src"], row["lang"].removeprefix("en-"): row["mt"]}
        for language in texts.keys() - {"en"}:
            pairs[language].append((texts["en"], texts[language]))
    return pairs


def write_glossary(terms: Iterable[Pair], lang: str, folder: str) -> str:
    with open(path := f"{folder}/terms.csv", "w", newline="") as file:
        header = ["Indonesian" if code == "id" else code for code in lang.split("-")]
        csv.writer(file).writerows([header, *terms])
    return path


def glossary_of(terms: Iterable[Pair], lang: str) -> Glossary:
    with tempfile.TemporaryDirectory() as folder:
        return Glossary(read_glossary(write_glossary(terms, lang, folder)).between(lang))


def findings(glossary: Glossary, src: str, mt: str) -> list[Finding]:
    return RULE(Subject(Unit(Segment(src, mt)), glossary=glossary))


def print_table(header: Sequence[str], rows: Mapping[str, Sequence[float]]) -> None:
    """The first figure of a row is a count, and the others are shares."""
    counts, *shares = zip(*rows.values(), strict=True)
    print("|", " | ".join(header), "|\n|" + " --- |" * len(header))
    for name, (count, *own) in {**rows, "Mean": [fmean(counts), *map(fmean, shares)]}.items():
        print(f"| {name} | {count:,.0f} |", " | ".join(f"{share:.1%}" for share in own), "|")


def nouns_by_language(path: Path) -> dict[str, set[str]]:
    nouns: dict[str, set[str]] = defaultdict(set)
    for row in rows_of(path):
        if row["synset"].endswith("-n"):
            nouns[row["lang"].removeprefix("en-")].update(word.lower() for word in row["mt"] if len(word) > 3)
    return nouns


def inflected_forms(sentences: Sequence[str], language: str, nouns: set[str]) -> tuple[list[Form], list[str]]:
    """A sample of the forms of nouns, and the text's words that have another lemma."""
    from simplemma.strategies import DefaultDictionaryFactory, DictionaryLookupStrategy

    lookup = DictionaryLookupStrategy(DefaultDictionaryFactory(1))
    words = ([word.strip('.,:;!?()"“”„«»।') for word in sentence.split()] for sentence in sentences)
    lemmas = [
        {word: lemma.lower() for word in own if word and (lemma := lookup.get_lemma(word, language))} for own in words
    ]
    draw, forms = random.Random(0), {}
    for sentence, own in zip(sentences, lemmas, strict=True):
        for word, lemma in own.items():
            other = draw.randrange(len(sentences))
            if lemma in nouns and lemma != word.lower() and lemma not in lemmas[other].values():
                forms[word.lower()] = Form(lemma, word, sentence, sentences[other])
    sample = draw.sample(list(forms.values()), min(SAMPLE, len(forms)))
    terms = {form.lemma for form in sample}
    others = (word for own in lemmas for word, lemma in own.items() if lemma not in terms)
    return sample, sorted({word.lower() for word in others} - terms)


def measure_forms(forms: Sequence[Form], other_words: Sequence[str], language: str) -> list[float]:
    """Each lemma is the translation of a made-up term, and then a term with a made-up translation."""
    codes = {form.lemma: f"term{number}" for number, form in enumerate(forms)}
    into = glossary_of([(code, lemma) for lemma, code in codes.items()], f"en-{language}")
    out_of = glossary_of(codes.items(), f"{language}-en")
    taken = [{each.severity for each in findings(out_of, word, "-")} for word in other_words]
    return [
        len(forms),
        fmean(bool(findings(into, codes[form.lemma], form.sentence)) for form in forms),
        fmean(not findings(into, codes[form.lemma], form.other_sentence) for form in forms),
        fmean(bool(findings(out_of, form.word, "-")) for form in forms),
        fmean("error" in severities for severities in taken),
        fmean("warning" in severities for severities in taken),
    ]


def forms(text: Path, wordnet: Path) -> None:
    pairs, nouns, rows = pairs_by_language(text), nouns_by_language(wordnet), {}
    for language in LEMMATISED.split():
        found, other_words = inflected_forms([mt for _, mt in pairs[language]], language, nouns[language])
        if found:
            rows[language] = measure_forms(found, other_words, language)
    in_a_source = ["Found in a source", "Other words: errors", "Other words: warnings"]
    print_table(["Language", "Forms", "False alarms", "Misses", *in_a_source], rows)


def names(text: Path, cldr: Path) -> None:
    """A translator may rightly leave a name out, or spell it otherwise. A miss is planted by rotating the glossary."""
    lists, rows = defaultdict(list), {}
    for row in rows_of(cldr):
        if row["doc"] in NAMES and re.fullmatch(r"[\w ]+", row["src"]):
            lists[row["lang"].removeprefix("en-")].append((row["src"], row["mt"]))
    for language, pairs in sorted(pairs_by_language(text).items()):
        if not (terms := lists[language]):
            continue
        sources, targets = zip(*terms, strict=True)
        right = glossary_of(terms, f"en-{language}")
        wrong = glossary_of(zip(sources, targets[5:] + targets[:5], strict=True), f"en-{language}")
        pairs = [(src, mt) for src, mt in pairs if findings(right, src, "-")]
        if count := sum(len(findings(right, src, "-")) for src, _ in pairs):
            flagged, caught = (sum(len(findings(each, *pair)) for pair in pairs) / count for each in (right, wrong))
            rows[language] = [count, flagged, 1 - caught]
    print_table(["Language", "Names", "Flagged", "Misses"], rows)


def speed(text: Path, wordnet: Path) -> None:
    """CPU seconds of all the rules on the German rows."""
    units = [Unit(Segment(src, mt, lang="en-de")) for src, mt in pairs_by_language(text)["de"]]
    synsets = (row for row in rows_of(wordnet) if row["lang"] == "en-de")
    known = {term: row["mt"][0] for row in synsets for term in row["src"] if re.fullmatch(r"[\w -]+", term)}
    terms = random.Random(0).sample(list(known.items()), min(LARGE, len(known)))
    terms += [(f"{one} {two}", f"{eins} {zwei}") for (one, eins), (two, zwei) in pairwise(terms)]
    print("| Terms | Loading | Rows | Checking | Findings |\n|" + " --- |" * 5)
    for unit in units:
        Checker().findings(unit)  # loads what the other rules need
    for size in (0, 200, LARGE):
        with tempfile.TemporaryDirectory() as folder:
            path = write_glossary(terms[:size], "en-de", folder) if size else None
            start = time.process_time()
            checker = Checker(path, "en-de")
            checker.load_terms(["en-de"])
        loaded = time.process_time()
        count = sum(finding.rule == "glossary" for unit in units for finding in checker.findings(unit))
        checking = time.process_time() - loaded
        print(f"| {len(terms[:size]):,} | {loaded - start:.2f} s | {len(units):,} | {checking:.2f} s | {count:,} |")


def main() -> None:
    measures = {"forms": forms, "names": names, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("text", type=Path)
    parser.add_argument("lexicon", type=Path)
    args = parser.parse_args()
    measures[args.measure](args.text, args.lexicon)


if __name__ == "__main__":
    main()
