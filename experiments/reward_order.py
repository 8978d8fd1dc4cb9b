"""How often the reward for TRL puts a fault below every real translation, and how often it wrongs a real one.

python experiments/reward_order.py DATA --split test --model large

DATA holds ntrex/, parallel/ and unseen/. The reward's limits were chosen on dev. A model wrote the chatter, and none
of it is in the shipped models' training rows.
"""

import argparse
import json
import lzma
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from joint_qe import Reward

LANGUAGES = ("de", "fr", "es", "ru", "ja", "nl", "pl", "tr")
CHATTER = {
    "dev": (
        "No problem, this would be it: {}",
        "{} Just ask if you want another option.",
        'In that language you would say "{}".',
        "Answer: {}",
        "{} (literal rendering)",
    ),
    "test": (
        "Happy to! My version: {}",
        "{} Tell me whether that works for you.",
        'The phrase you want is "{}".',
        "Output: {}",
        "{} (informal register)",
        "Done.\n\n{}",
    ),
}
INTERFACE = {"dev": "spree-wrong.dev", "test": "flutter-gallery-wrong.test"}
RATED = {"dev": ("wmt22-qe-mqm.en-de", "wmt22-qe-mqm.zh-en"), "test": ("wmt23-qe-mqm.en-de", "wmt22-qe-da.en-cs")}

Case = tuple[str, str, str, str]
"""Its kind, language pair, source and output."""


def read(path: Path) -> list[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf-8") as stream:
        return [json.loads(line) for line in stream]


def translations(rows: list[dict[str, Any]]) -> list[dict[str, str]]:
    """Each English source with its translations, by language."""
    by_source: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        if (target := row["lang"].removeprefix("en-")) in LANGUAGES:
            by_source[row["src"]][target] = row["mt"]
    return [{"en": src, **own} for src, own in by_source.items() if len(set(own.values()) - {src}) > 1]


def spoiled(texts: dict[str, str], split: str, rng: random.Random) -> Iterator[Case]:
    src = texts["en"]
    target = rng.choice([code for code in LANGUAGES if texts.get(code, src) != src])
    other = rng.choice([texts[code] for code in LANGUAGES if texts.get(code, src) not in (src, texts[target])])
    mt = texts[target]
    outputs = {"real": mt, "empty": "", "copy": src, "other language": other, "repeated": f"{mt} {mt}"}
    outputs["chatter"] = rng.choice(CHATTER[split]).format(mt)
    return ((kind, f"en-{target}", src, output) for kind, output in outputs.items())


def cases(data: Path, split: str, count: int) -> dict[str, list[Case]]:
    rng, half = random.Random(0), slice(split == "test", None, 2)
    interface = read(data / f"unseen/interface/{INTERFACE[split]}.jsonl.xz")
    corpora = {
        "interface strings": translations(interface),
        "short sentences": translations(read(data / "parallel/tatoeba-laser.jsonl.xz"))[half],
        "news": [row["text"] for row in read(data / "ntrex/ntrex.jsonl.xz")][half],
    }
    found = {
        name: [case for texts in rng.sample(own, min(count, len(own))) for case in spoiled(texts, split, rng)]
        for name, own in corpora.items()
    }
    wrong = rng.sample([row for row in interface if row["lang"].removeprefix("en-") in LANGUAGES], count)
    found["interface strings"] += [("poor", row["lang"], row["src"], row["mt_wrong"]) for row in wrong]
    for name in RATED[split]:
        rated = [row for row in read(data / f"unseen/{split}/{name}.{split}.jsonl.xz") if "score" in row]
        worst = sorted(rated, key=lambda row: row["score"])[: len(rated) // 4]
        found["news"] += [("poor", row["lang"], row["src"], row["mt"]) for row in rng.sample(worst, count // 2)]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--model")
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--show", action="store_true", help="also print each mistake")
    args = parser.parse_args()
    reward = Reward(args.model)
    for name, own in cases(args.data, args.split, args.rows).items():
        kinds, langs, sources, outputs = map(list, zip(*own, strict=True))
        penalised = defaultdict(list)
        for case, kind, value in zip(own, kinds, reward(completions=outputs, src=sources, lang=langs), strict=True):
            penalised[kind].append(value <= 0)
            if args.show and (value <= 0) == (kind in ("real", "poor")):
                print(f"{value:.2f}", *case, sep=" | ")
        print(
            f"{name}, penalised:",
            ", ".join(f"{k} {sum(each)}/{len(each)}" for k, each in penalised.items()),
            flush=True,
        )


if __name__ == "__main__":
    main()
