"""The everyday checks and the tag check beside pofilter: slips caught, and untouched strings flagged.

.venv/bin/python experiments/everyday_rules.py STRINGS... [--slips 500] [--rows 40000] [--show 0]

Each of STRINGS is a .jsonl.xz file with lang, src and mt, or a folder of .mo files. Each kind of slip is planted once
in each of --slips strings that have a place for it. A tool catches a slip if a check fails that passed on the untouched
string. The last columns count only the strings that both tools passed untouched. pofilter runs only its checks for
these kinds, and is told each string's language and the set's access key marker.
"""

import argparse
import logging
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from translate.filters import checks
from translate.storage.po import pounit

from everyday_slips import SLIPS
from joint_qe.records import Segment
from joint_qe.rules.registry import RULES
from joint_qe.rules.rule import Subject
from joint_qe.units import Unit
from real_strings import read_strings

OURS = (
    *("tag", "line-break", "space", "doubled-space", "doubled-word", "end-punctuation", "bracket", "quote"),
    *("access-key", "escape", "option"),
)
THEIRS = (
    *("xmltags", "urls", "newlines", "startwhitespace", "endwhitespace", "doublespacing", "doublewords", "endpunc"),
    *("brackets", "doublequoting", "singlequoting", "accelerators", "escapes", "tabs", "options"),
)
_RULES = [rule for rule in RULES if rule.id in OURS]
Row = tuple[Segment, str]
"""A string, and its program's access key marker."""


def by_joint_qe(row: Row) -> set[str]:
    subject = Subject(Unit(row[0]), row[0].lang)
    return {f"{finding.rule} ({finding.severity})" for rule in _RULES for finding in rule(subject)}


def by_pofilter(row: Row) -> set[str]:
    segment, marker = row
    unit = pounit(segment.src)
    unit.target = segment.mt
    return set(_pofilter((segment.lang or "").partition("-")[2].replace("-", "_"), marker).run_filters(unit))


@cache
def _pofilter(language: str, marker: str) -> checks.StandardChecker:
    config = checks.CheckerConfig(targetlanguage=language, accelmarkers=list(marker))
    return checks.StandardChecker(checkerconfig=config, limitfilters=list(THEIRS))


TOOLS: dict[str, Callable[[Row], set[str]]] = {"joint-qe": by_joint_qe, "pofilter": by_pofilter}


def marker_of(segments: Sequence[Segment]) -> str:
    """The one that begins at least one source in a hundred."""
    starts = Counter(segment.src[0] for segment in segments if re.match("[&_][A-Z]", segment.src))
    return "".join(marker for marker, count in starts.items() if count * 100 >= len(segments))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(f'{cell:,}' if isinstance(cell, int) else str(cell) for cell in row)} |")


def untouched(sets: dict[str, list[Row]], show: int) -> None:
    lines, seconds, flagged = [], Counter[str](), []
    for name, rows in sets.items():
        results = []
        for tool, check in TOOLS.items():
            began = time.process_time()
            results.append([check(row) for row in rows])
            seconds[tool] += round(1000 * (time.process_time() - began))
        flagged += [(row[0], failed) for row, failed in zip(rows, results[0], strict=True) if failed]
        errors = sum(any("error" in rule for rule in failed) for failed in results[0])
        lines.append((name, [len(rows), errors, *(sum(map(bool, result)) for result in results)]))
    lines.append(("All", [sum(column) for column in zip(*(counts for _, counts in lines), strict=True)]))
    shares = [[name, size, *(f"{count / size:.2%}" for count in counts)] for name, (size, *counts) in lines]
    print_table(["Untouched", "Strings", "joint-qe, errors", "joint-qe, any finding", "pofilter"], shares)
    print_table(["Rule", "Untouched strings"], Counter(rule for _, failed in flagged for rule in failed).most_common())
    print_table(["Tool", "CPU seconds"], [[tool, f"{spent / 1000:.1f}"] for tool, spent in seconds.items()])
    for segment, failed in random.Random(0).sample(flagged, min(show, len(flagged))):
        print(segment.lang, *sorted(failed), repr(segment.src), repr(segment.mt))


def planted(rows: Sequence[Row], count: int) -> None:
    lines = []
    for name, slip in SLIPS.items():
        chance, results = random.Random(name), []
        for row in chance.sample(rows, len(rows)):
            segment, marker = row
            if (spoilt := slip(segment.src, segment.mt, chance)) and spoilt != segment.mt:
                before = [check(row) for check in TOOLS.values()]
                after = [check((replace(segment, mt=spoilt), marker)) for check in TOOLS.values()]
                results.append((any(before), [1, *(bool(new - old) for old, new in zip(before, after, strict=True))]))
            if len(results) == count:
                break
        groups = [caught for _, caught in results], [caught for was_flagged, caught in results if not was_flagged]
        lines.append((name, [sum(own[column] for own in group) for group in groups for column in range(3)]))
    lines.append(("All", [sum(column) for column in zip(*(counts for _, counts in lines), strict=True)]))
    header = ["Slip", "Planted", *TOOLS, "Planted where neither had a finding", *TOOLS]
    print_table(header, [[name, *counts] for name, counts in lines])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("strings", type=Path, nargs="+")
    parser.add_argument("--slips", type=int, default=500, help="of each kind")
    parser.add_argument("--rows", type=int, default=40_000, help="the most to draw from each set")
    parser.add_argument("--show", type=int, default=0, help="print this many of the untouched strings that we flag")
    args = parser.parse_args()
    logging.disable()

    sets = {}
    for path in args.strings:
        segments = read_strings(path)
        marker, sample = marker_of(segments), random.Random(0).sample(segments, min(args.rows, len(segments)))
        sets[path.name.partition(".")[0]] = [(segment, marker) for segment in sample]
    planted([row for rows in sets.values() for row in rows], args.slips)
    untouched(sets, args.show)


if __name__ == "__main__":
    main()
