"""How many changed numbers the `number` rule reports as errors, and how often it reports untouched translations.

.venv/bin/python experiments/number_rule.py ntrex.jsonl.xz android.jsonl.xz ... [--half dev] [--reverse]

A file's rows have lang, src and mt, or a text in each language as NTREX's do. They are split in two by their English,
and the rule was tuned on the dev half. In each translation with digits, one run of them is changed: a digit is
replaced, added or dropped, or two are swapped. A change is caught if it brings an error that the row did not have.
"""

import argparse
import json
import lzma
import random
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from joint_qe import Finding, Segment
from joint_qe.rules.numbers import RULE
from joint_qe.rules.rule import Subject
from joint_qe.units import Unit

DIGITS = re.compile(r"\d+")
NOT_NUMBERS = re.compile(r"%\d+\$|\^\d|%[.\d]+[a-z]|\{[^{}]*\}|<[^<>]*>|\\u\w{4}|&#\d+;|\S*(?:://|www\.|@)\S*")
"""Other rules answer for the digits of placeholders, tags and addresses."""


class Row(NamedTuple):
    lang: str
    src: str
    mt: str


def read_half(path: Path, half: str) -> Iterator[Row]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            if texts := row.get("text"):
                rows = [Row(f"en-{lang}", texts["en"], text) for lang, text in texts.items() if lang != "en"]
            else:
                rows = [Row(row["lang"], row["src"], row["mt"])]
            if half in ("all", ("dev", "test")[zlib.crc32(rows[0].src.encode()) % 2]):
                yield from rows


def runs_of_digits(text: str) -> list[re.Match[str]]:
    return list(DIGITS.finditer(NOT_NUMBERS.sub(lambda match: " " * len(match[0]), text)))


def changed(run: str, is_fraction: bool, chance: random.Random) -> str:
    """Another number, in the same script's digits."""
    zero = ord(run[0]) - unicodedata.decimal(run[0])
    while True:
        place, digit = chance.randrange(len(run)), chr(zero + chance.randrange(10))
        head, tail = run[:place], run[place + 1 :]
        edits = [
            head + digit + tail,
            head + run[place] + digit + tail,
            head + tail,
            head + tail[:1] + run[place] + tail[1:],
        ]
        other = chance.choice(edits)
        is_same_fraction = is_fraction and other.rstrip(chr(zero)) == run.rstrip(chr(zero))
        if other and int(other) != int(run) and not is_same_fraction:
            return other


def planted(row: Row, chance: random.Random) -> tuple[Row, bool] | None:
    """The row with a changed number, and whether the source has that number's digits too."""
    if not (runs := runs_of_digits(row.mt)):
        return None
    run = chance.choice(runs)
    is_fraction = len(run[0]) < 3 and row.mt[: run.start()].endswith((".", ","))  # 4.80 is 4.8
    is_shared = int(run[0]) in {int(each[0]) for each in runs_of_digits(row.src)}
    return row._replace(
        mt=row.mt[: run.start()] + changed(run[0], is_fraction, chance) + row.mt[run.end() :]
    ), is_shared


def findings(row: Row, is_named: bool) -> list[Finding]:
    return RULE(Subject(Unit(Segment(row.src, row.mt)), row.lang if is_named else None))


def errors(found: Sequence[Finding]) -> set[str]:
    return {finding.message for finding in found if finding.is_error}


def measure(rows: Sequence[Row], is_named: bool) -> list[str]:
    chance, counts, false_errors = random.Random(0), Counter[str](), Counter[str]()
    for row in rows:
        before = findings(row, is_named)
        false_errors[row.lang] += bool(errors(before))
        counts["warned"] += any(not finding.is_error for finding in before)
        if plant := planted(row, chance):
            is_caught = bool(errors(findings(plant[0], is_named)) - errors(before))
            for group in ("any", "shared") if plant[1] else ("any",):
                counts.update({group: 1, f"{group} caught": is_caught})
    sizes = Counter(row.lang for row in rows)
    worst = max(sizes, key=lambda lang: false_errors[lang] / sizes[lang])
    return [
        *(
            f"{counts[f'{group} caught'] / max(counts[group], 1):.1%} of {counts[group]:,}"
            for group in ("shared", "any")
        ),
        f"{false_errors.total() / len(rows):.3%} of {len(rows):,}",
        f"{false_errors[worst] / sizes[worst]:.2%} ({worst})",
        f"{counts['warned'] / len(rows):.2%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--half", choices=("dev", "test", "all"), default="test")
    parser.add_argument("--reverse", action="store_true", help="take English as the translation")
    args = parser.parse_args()

    header = ["File", "Languages", "Caught, source has the digits", "Caught, any number"]
    header += ["Untouched rows with an error", "In the worst language", "With a warning"]
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for path in args.files:
        rows = list(read_half(path, args.half))
        if args.reverse:
            rows = [Row(f"{row.lang.partition('-')[2]}-en", row.mt, row.src) for row in rows]
        for is_named in (True, False):
            cells = [path.name.partition(".")[0], "named" if is_named else "unknown", *measure(rows, is_named)]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
