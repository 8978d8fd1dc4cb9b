"""How many untouched translations get an error or a warning, with every rule on.

.venv/bin/python experiments/all_rules.py android.jsonl.xz django ... [--rows 60000] [--show 20]

Give files of rows, or folders of PO files. Empty translations and catalogues in English are left out.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from joint_qe import JointQeError, Unit
from joint_qe.documents.opening import document_of
from joint_qe.documents.reading import Reading
from joint_qe.rules.checker import Checker
from joint_qe.rules.untranslated import is_one_language


def units_of(path: Path) -> Iterator[Unit]:
    for file in sorted(path.rglob("*.po")) if path.is_dir() else [path]:
        try:
            units = list(document_of(file, Reading(is_silent=True)).units())
        except JointQeError as error:
            print(f"passed over: {error}")
            continue
        yield from (unit for unit in units if unit.segment.mt.strip() and not is_one_language(unit.segment.lang))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, default=60_000, help="the most to draw from each")
    parser.add_argument("--show", type=int, default=0, help="how many of each one's errors to print")
    args = parser.parse_args()
    for path in args.paths:
        units, checker = list(units_of(path)), Checker()
        units = random.Random(0).sample(units, min(args.rows, len(units)))
        found = [(unit, findings) for unit in units if (findings := checker.findings(unit))]
        errors = [(unit, own[0]) for unit, findings in found if (own := [each for each in findings if each.is_error])]
        warned = sum(not all(each.is_error for each in findings) for _, findings in found)
        rules = dict(Counter(error.rule for _, error in errors).most_common())
        print(f"{path.name}: {len(units):,} strings, {len(errors) / len(units):.3%} with an error {rules}, ", end="")
        print(f"{warned / len(units):.2%} with a warning", flush=True)
        for unit, error in errors[: args.show]:
            print(f"  {unit.segment.lang} {unit.segment.src!r:.70} {unit.segment.mt!r:.70} {error.describe():.90}")


if __name__ == "__main__":
    main()
