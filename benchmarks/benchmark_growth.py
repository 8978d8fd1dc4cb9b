"""Does ten times an awkward input take at most twelve times as long? No neural model runs.

.venv/bin/python benchmarks/benchmark_growth.py
.venv/bin/python benchmarks/benchmark_growth.py --only dots glossary
"""

import argparse
import gc
import io
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Font

from joint_qe import Estimate, Gap, JointQeError, Word
from joint_qe.decisions.policy import Policy
from joint_qe.documents.opening import document_of
from joint_qe.documents.reading import Reading
from joint_qe.jobs.destination import Destination
from joint_qe.model.paragraphs import scored_in_full
from joint_qe.outputs.marks import pieces
from joint_qe.outputs.output import Writing
from joint_qe.rules.checker import Checker
from joint_qe.text.alignment import align
from joint_qe.text.batching import Row
from joint_qe.text.words import lay_subwords

MOST, CHARACTERS, LAST_COLUMN = 12, 10_000, 16_384
Work = Callable[[], object]


@dataclass(frozen=True)
class Case:
    """`prepare` writes an input of a size into a folder, and returns the work to time."""

    name: str
    size: int
    unit: str
    prepare: Callable[[Path, int], Work]


def stand_in(rows: Sequence[Row]) -> list[Estimate]:
    """In place of the model: every word is fine."""

    def words(row: Row, side: str) -> list[Word]:
        text = getattr(row.segment, side)
        return [Word(text[start:end], start, end, 0.1, "OK") for start, end in getattr(row, side).given_spans]

    return [
        Estimate(
            id=row.segment.id,
            src=row.segment.src,
            mt=row.segment.mt,
            score=90,
            quality=90,
            decision="accept",
            errors=[],
            src_words=words(row, "src"),
            mt_words=words(row, "mt"),
            gaps=[Gap(0.1, "OK")] * (len(row.mt.spans) + 1),
        )
        for row in rows
    ]


def check(path: Path, glossary: Path | None = None) -> None:
    """What `joint-qe score` does around the model: read, split, apply the rules, mark the words and write back."""
    document = document_of(path, Reading(markup=True, is_silent=True))
    checker, verdicts = Checker(str(glossary) if glossary else None, "en-de"), []
    for unit in document.units():
        row = Row.of(unit.segment)
        verdicts.append(Policy(80).verdict(unit, scored_in_full(row, stand_in([row])[0], stand_in), checker))
        list(pieces(verdicts[-1].estimate, "mt"))
    Destination(document, "out", document.format).write([io.TextIOWrapper(io.BytesIO())], verdicts, Writing())


def refuse(path: Path) -> None:
    try:
        check(path)
    except JointQeError:
        return
    raise AssertionError(f"{path} was not refused")


def written(path: Path, text: str) -> Path:
    path.write_text(text, encoding="utf-8")
    return path


def rows_file(folder: Path, pairs: Sequence[tuple[str, str]]) -> Path:
    return written(folder / "job.jsonl", "".join(json.dumps({"src": src, "mt": mt}) + "\n" for src, mt in pairs))


def filled(pattern: str, characters: int, first: int = 0) -> str:
    """The pattern over and over, with a new number each time in place of `#`."""
    numbers = range(first, first + characters // len(pattern) + 1)
    return "".join(pattern.replace("#", f"{number:05}") for number in numbers)[:characters]


def text_case(name: str, src: str, mt: str | None = None) -> Case:
    def prepare(folder: Path, size: int) -> Work:
        pair = "Contents " + filled(src, size - 10), "Inhalt " + filled(mt or src, size - 10, first=50_000)
        return partial(check, rows_file(folder, [pair]))

    return Case(name, CHARACTERS, "characters", prepare)


def nested_choices(folder: Path, size: int) -> Work:
    text = "{a,plural,x{" * (size // 16) + "}!}" * (size // 16)
    return partial(check, rows_file(folder, [(f"Contents {text}", f"Inhalt {text}")]))


def unrepeated_text(folder: Path, size: int) -> Work:
    letters = [chr(code) for code in range(0x4E00, 0x9FA0)]
    src, mt = ("".join(random.Random(seed).choices(letters, k=size)) for seed in (1, 2))
    return partial(check, rows_file(folder, [(src, mt)]))


def xliff(folder: Path, attributes: str, source: str) -> Path:
    unit = f'<trans-unit id="1"><source>{source}</source><target{attributes}>41 Tage</target></trans-unit>'
    file = f'<file source-language="en" target-language="de"><body>{unit}</body></file>'
    return written(folder / "job.xlf", f'<xliff version="1.2">{file}</xliff>')


def long_attribute(folder: Path, size: int) -> Work:
    return partial(check, xliff(folder, f' data="{"a" * size}"', "14 days"))


def many_tags(folder: Path, size: int) -> Work:
    return partial(refuse, xliff(folder, "", "<x/>" * size))


def wide_workbook(folder: Path, size: int) -> Work:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.append(["source", "target"])
    for row in range(2, size + 2):
        sheet.cell(row, 1, f"{row} days")
        sheet.cell(row, 2, f"{row} Tage")
        sheet.cell(row, LAST_COLUMN).font = Font(bold=True)
    book.save(folder / "job.xlsx")
    return partial(check, folder / "job.xlsx")


def long_cell(folder: Path, size: int) -> Work:
    return partial(
        check, written(folder / "job.csv", f'source,target,notes\n14 days,14 Tage,"{"a, " * (size // 3)}"\n')
    )


def glossary_of(folder: Path, terms: int) -> Path:
    return written(folder / "terms.csv", "en,de\n" + "".join(f"part x{n:05},Teil y{n:05}\n" for n in range(terms)))


def large_glossary(folder: Path, size: int) -> Work:
    pairs = [(f"Replace part x{n:05} today.", f"Ersetzen Sie Teil y{n:05} heute.") for n in range(size // 10)]
    return partial(check, rows_file(folder, pairs), glossary_of(folder, size))


def terms_in_one_row(folder: Path, size: int) -> Work:
    pair = filled("part x# ", size * 12), filled("Teil y# ", size * 12, first=size // 2)
    return partial(check, rows_file(folder, [pair]), glossary_of(folder, size))


def word_alignment(folder: Path, size: int) -> Work:
    src, mt = ([f"{side}{number % 300}" for number in range(size)] for side in "st")
    return partial(align, [(src, mt)])


def foreign_subwords(folder: Path, size: int) -> Work:
    return partial(lay_subwords, "ab " * size, ["a"] * size)


CASES = [
    text_case("dots", "."),
    text_case("`12,` repeated", "12,"),
    text_case("`{a,plural,x{` repeated", "{a,plural,x{"),
    Case("wide workbook", 100, "rows", wide_workbook),
    Case("XML attribute", 1_600_000, "bytes", long_attribute),
    Case("glossary, with a row for every ten terms", 2000, "terms", large_glossary),
    Case("tags in one unit, refused", 100_000, "tags", many_tags),
    Case("unscored CSV cell", 140_000, "characters", long_cell),
    Case("nested choices that never end well", CHARACTERS, "characters", nested_choices),
    text_case("unclosed tags", '<a b="'),
    text_case("placeholders that differ", "{a#} ", "{b#} "),
    text_case("numbers that differ", "# million "),
    text_case("addresses that are lost", "a#@b.de ", "Wort "),
    text_case("addresses that differ", "www.a#.de "),
    text_case("sentences of one character", "! "),
    text_case("combining marks", "\u0301\u0316"),
    text_case("flags", "\U0001f1e9\U0001f1ea"),
    text_case("one long word", "a"),
    Case("Chinese that never repeats", CHARACTERS, "characters", unrepeated_text),
    Case("glossary terms in one row", 800, "terms", terms_in_one_row),
    Case("word alignment of one pair", 2000, "words", word_alignment),
    Case("an engine's subwords that do not match", 2000, "subwords", foreign_subwords),
]


def seconds(work: Work, times: int) -> float:
    gc.collect()
    start = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - start) / times


def measure(case: Case, rounds: int) -> tuple[float, float]:
    """The small input runs ten times in a round, so that both timings are as long, and as open to noise."""
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small, large = case.prepare(Path(first), case.size), case.prepare(Path(second), 10 * case.size)
        small()
        gc.freeze()  # libraries that have just loaded are no part of the work
        timings = [(seconds(small, 10), seconds(large, 1)) for _ in range(rounds)]
    return min(pair[0] for pair in timings), min(pair[1] for pair in timings)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", metavar="WORD", help="the cases whose names have one of these words")
    parser.add_argument("--rounds", type=int, default=5, help="the best of so many timings counts (default: 5)")
    args = parser.parse_args()
    print("| Input | N | ms at N | ms at 10 N | Ratio |\n| --- | --- | --- | --- | --- |")
    worst = 0.0
    for case in CASES:
        if not args.only or any(word in case.name for word in args.only):
            small, large = measure(case, args.rounds)
            worst = max(worst, large / small)
            size = f"{case.size:,} {case.unit}"
            print(
                f"| {case.name} | {size} | {small * 1e3:,.1f} | {large * 1e3:,.0f} | {large / small:.1f} |", flush=True
            )
    return int(worst > MOST)


if __name__ == "__main__":
    sys.exit(main())
