"""Looks for a text on which a placeholder parser takes more than linear time.

    python experiments/placeholder_growth.py

Each text is a random opening, and then a few random pieces of syntax over and over. The two rules check it against
itself and against a short source, at two lengths. Linear time makes their ratio 8, and quadratic time 64.
"""

import argparse
import random
import time

from joint_qe.records import Segment
from joint_qe.rules import placeholders, plurals
from joint_qe.rules.rule import Subject
from joint_qe.text.placeholders.table import GRAMMARS, PLATFORMS
from joint_qe.units import Constraints, Unit

PIECES = [
    *"%{}$:^|'#<>()[]*.,!=@-01 \nsdnLtxa_",
    *("%s", "%1$d", "%(a)s", "%#@", "%a%", "%{", "%<", "%1", "{0}", "{a}", "{}", "{{", "}}", "$t(", "$ab", " :abc"),
    *("{n, plural, ", "{g, select, ", "one {", "other {#}", "=1 {", "{0,choice,0#", "|1<", "[2,*]", "http://", "%20"),
    *(
        "{ $n ->\n",
        "[one] ",
        "\n*[other] ",
        "\n}",
        "{ $n }",
        "NUMBER(",
        "{nN, plural, one {#} other {{a}}}",
        "{aN}",
        "%N$s",
    ),
]
SHORT, LONG = 4_000, 32_000


def seconds(opening: str, repeated: str, length: int, syntax: str) -> float:
    """N stands for a number that differs each time."""
    text = opening + "".join(
        repeated.replace("N", str(n)) for n in range(1, length // len(repeated.replace("N", "1000")))
    )
    start = time.process_time()
    for source in (text, opening + repeated):
        subject = Subject(Unit(Segment(source, text), constraints=Constraints(syntax=syntax)), "en-ru")
        placeholders.RULE(subject)
        plurals.RULE(subject)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--texts", type=int, default=600)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng, rows = random.Random(args.seed), []
    for _ in range(args.texts):
        opening, repeated = ("".join(rng.choices(PIECES, k=rng.randint(fewest, 2))) for fewest in (0, 1))
        syntax = rng.choice(["", rng.choice([*GRAMMARS, *PLATFORMS])])
        short, long = (seconds(opening, repeated, length, syntax) for length in (SHORT, LONG))
        rows.append((long, long / max(short, 0.001), syntax, opening, repeated))
    for title, key in (("The slowest", 0), ("The highest ratios", 1)):
        print(f"{title}, at {LONG:,} characters:")
        for long, ratio, *text in sorted(rows, key=lambda row: row[key], reverse=True)[:8]:
            print(f"{long:7.2f} s  ratio {ratio:5.1f}  {text}")


if __name__ == "__main__":
    main()
