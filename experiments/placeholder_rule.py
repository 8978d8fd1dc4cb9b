"""Measures the `placeholder` and `plural` rules on real PO files, against `msgfmt -c` and Python's own formatting.

    python experiments/placeholder_rule.py PATH [PATH ...]

Every translation under the folders is checked as it is. Then one fault is planted in each translation that has a
format flag and a placeholder, and msgfmt judges the result. It needs msgfmt on the path. A `.jsonl.xz` file of
lang, src and mt is only checked as it is.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from string import Formatter

from joint_qe.documents.bilingual.po_header import Header
from joint_qe.documents.bilingual.po_syntax import entries
from joint_qe.documents.opening import open_document
from joint_qe.errors import JointQeError
from joint_qe.records import Finding
from joint_qe.rules import placeholders, plurals
from joint_qe.rules.rule import Subject
from joint_qe.units import Unit
from real_strings import read_strings

PLACEHOLDER = re.compile(
    r"%(?:\(\w+\)|\d+\$)?[-#0+]*[\d*]*(?:\.[\d*]+)?[lhzj]*[a-zA-Z]|\{[\w.]*(?:![rs])?(?::[^{}]*)?\}"
)
"""Where faults are planted. It owes nothing to the parsers that are measured."""
LETTERS = "sdfrxcuSDy"
EDITS: dict[str, Callable[[str, random.Random], str]] = {
    "dropped": lambda old, _: "",
    "doubled": lambda old, _: f"{old} {old}",
    "renamed or renumbered": lambda old, _: re.sub(r"(?<=[({])[^\W\d]\w*", "x_\\g<0>", re.sub(r"\d(?=[$}])", "7", old)),
    "another letter": lambda old, rng: old[:-1] + (f":{rng.choice('df')}}}" if old[0] == "{" else rng.choice(LETTERS)),
    "a character lost": lambda old, rng: old[: (cut := rng.randrange(len(old)))] + old[cut + 1 :],
    "a space inside": lambda old, rng: old[: (cut := rng.randrange(1, len(old)))] + " " + old[cut:],
    "full-width signs": lambda old, rng: old.replace(*rng.choice(["%％", "(（", "{｛", "}｝", "$＄"])),
    "a stray sign": lambda old, rng: f"{old} 100{rng.choice('{}') if old[0] == '{' else '%'} ",
    "one added": lambda old, rng: f"{old} " + rng.choice(["{}", "{9}", "{z}"] if old[0] == "{" else ["%s", "%(z)s"]),
}


@dataclass(frozen=True)
class Message:
    flags: str
    source: str
    plural: str | None
    translations: Sequence[str]
    fault: str = ""


def messages_of(path: Path) -> tuple[Header, list[Message]]:
    own = list(entries(path.read_text(encoding="utf-8"), "utf-8"))
    messages = []
    for entry in own:
        flags = re.findall(r"[\w-]+", " ".join(each.text for each in entry.comments if each.text.startswith("#,")))
        if not entry.is_header and all(entry.translations) and "fuzzy" not in flags:
            formats = ", ".join(flag for flag in flags if flag.endswith("-format"))
            messages.append(Message(formats, entry.source, entry.plural, entry.translations))
    return Header.among(own), messages


def spoiled(message: Message, rng: random.Random) -> Message | None:
    form = rng.randrange(len(message.translations))
    text = message.translations[form]
    if not (message.flags and (found := list(PLACEHOLDER.finditer(text)))):
        return None
    fault = rng.choice([*EDITS, "swapped"])
    if fault == "swapped" and len(found) > 1:
        first, second = sorted(rng.sample(found, 2), key=re.Match.start)
        new = text[: first.start()] + second[0] + text[first.end() : second.start()] + first[0] + text[second.end() :]
    else:
        old = rng.choice(found)
        new = text[: old.start()] + EDITS.get(fault, lambda own, _: own)(old[0], rng) + text[old.end() :]
    translations = [*message.translations[:form], new, *message.translations[form + 1 :]]
    return replace(message, translations=translations, fault=fault) if new != text and new.strip() else None


def write(path: Path, header: Header, messages: Sequence[Message]) -> list[int]:
    """Gives the message of each line. A context numbers each, since the same source may come twice."""

    def quoted(text: str) -> str:
        return re.sub(
            r"\\(\\|u00..)", lambda own: own[0] if own[1] == "\\" else " ", json.dumps(text, ensure_ascii=False)
        )

    fields = {"Content-Type": "text/plain; charset=UTF-8", "Language": header.fields.get("language", "")}
    fields["Plural-Forms"] = header.fields.get("plural-forms", "")
    lines, owners = ['msgid ""', "msgstr " + quoted("".join(f"{k}: {v}\n" for k, v in fields.items() if v))], [-1, -1]
    for number, message in enumerate(messages):
        own = [f"#, {message.flags}"] * bool(message.flags) + [f'msgctxt "{number}"', f"msgid {quoted(message.source)}"]
        if message.plural is None:
            own.append(f"msgstr {quoted(message.translations[0])}")
        else:
            own.append(f"msgid_plural {quoted(message.plural)}")
            own += [f"msgstr[{form}] {quoted(text)}" for form, text in enumerate(message.translations)]
        lines += own
        owners += [number] * len(own)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return owners


def rejected_by_msgfmt(path: Path, owners: Sequence[int]) -> dict[int, str]:
    """What it says of format strings and plural forms. Line ends are another rule's."""
    command = ["msgfmt", "-c", "-o", str(path.with_suffix(".mo")), str(path)]
    said = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stderr
    faults = re.findall(r"(\.po:\d+): (.*format.*|\.\.\.but some messages have.*)", said)
    return {owners[int(place[4:]) - 1]: why for place, why in faults}


def raises_in_python(message: Message) -> bool:
    """Whether a translation raises on arguments that its source takes."""
    source = message.plural or message.source
    fields = re.findall(r"%(?:\((\w+)\))?[-#0+ ]*\d*(?:\.\d+)?([a-zA-Z%])", source)
    values = [(name, "x" if letter in "sra" else 3) for name, letter in fields if letter != "%"]

    def run(text: str) -> None:
        if "python-format" in message.flags.split(", "):
            text % (dict(values) if any(name for name, _ in values) else tuple(value for _, value in values))
        elif "python-brace-format" in message.flags.split(", "):
            named = {name: 3 if spec else "x" for _, name, spec, _ in Formatter().parse(source) if name}
            text.format(*(named.get(str(n), "x") for n in range(max(source.count("{"), 1))), **named)

    def raises(text: str) -> bool:
        try:
            run(text)
        except (ValueError, TypeError, LookupError, AttributeError):
            return True
        return False

    return not raises(source) and any(map(raises, message.translations))


def findings_of(unit: Unit) -> list[Finding]:
    subject = Subject(unit, unit.segment.lang)
    return placeholders.RULE(subject) + plurals.RULE(subject) if subject.mt else []  # `untranslated` reports that


def measure_rows(path: Path, show: int) -> None:
    units = [Unit(segment) for segment in read_strings(path)]
    start = time.process_time()
    flagged = [(unit.segment, found) for unit in units if (found := findings_of(unit))]
    seconds, errors = time.process_time() - start, sum(any(own.is_error for own in found) for _, found in flagged)
    print(f"{path.name}: {len(units):,} strings in {seconds:.1f} s, {errors} errors, {len(flagged) - errors} warnings")
    for segment, found in flagged[:show]:
        print(f"  {segment.lang} {segment.src!r} {segment.mt!r}: {found[0].message}")


def our_findings(path: Path) -> dict[int, list[Finding]]:
    by_entry = groupby(open_document(path).units(), key=lambda unit: int(unit.segment.context or 0))
    return {number: [own for unit in units for own in findings_of(unit)] for number, units in by_entry}


def measure(folder: Path, scratch: Path, seed: int, show: int) -> None:
    counts, samples, rng = Counter[tuple[str, str, str]](), dict[tuple[str, str, str], list[str]](), random.Random(seed)
    for path in sorted(folder.rglob("*.po")):
        try:
            header, untouched = messages_of(path)
        except (JointQeError, UnicodeError):
            continue
        messages = untouched + [new for message in untouched if (new := spoiled(message, rng))]
        if not messages:
            continue
        rejected = rejected_by_msgfmt(scratch, write(scratch, header, messages))
        found = our_findings(scratch)
        for number, message in enumerate(messages):
            findings = found.get(number, [])
            oracle = "rejected" if number in rejected or raises_in_python(message) else "accepted"
            ours = "error" if any(own.is_error for own in findings) else "warning" if findings else "nothing"
            counts[key := ("planted" if message.fault else "untouched", oracle, ours)] += 1
            if (oracle, ours) not in (("rejected", "error"), ("accepted", "nothing")):
                said = [rejected.get(number), *(own.message for own in findings[:1])]
                samples.setdefault(key, []).append(f"{header.fields.get('language')} {message} {said}")
    print(f"{folder.name}\n{'strings':10} {'msgfmt or Python':17} {'error':>8} {'warning':>8} {'nothing':>8}")
    for kind in ("untouched", "planted"):
        for oracle in ("rejected", "accepted"):
            print(
                f"{kind:10} {oracle:17}",
                *(f"{counts[kind, oracle, own]:8,}" for own in ("error", "warning", "nothing")),
            )
    for key, own_samples in sorted(samples.items()) if show else ():
        print("", key, *rng.sample(own_samples, min(show, len(own_samples))), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=0, help="print this many of each kind of disagreement")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for path in args.paths:
            if path.is_dir():
                measure(path, Path(scratch) / "messages.po", args.seed, args.show)
            else:
                measure_rows(path, args.show)


if __name__ == "__main__":
    main()
