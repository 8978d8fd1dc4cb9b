"""Runs the examples in documented/ as they are written, on the tiny models that today's manual runs on."""

import asyncio
import csv
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import httpx
import pytest
import uvicorn
import yaml

import tiny
from commands import ROOT, commands, run
from released.promised import FOLDER, PYTHON_BLOCKS, commands_of, kept, program_and_words
from system.test_manual import PAGES, desk  # noqa: F401

pytestmark = pytest.mark.usefixtures("desk")

ONLY_PARSED = {
    "needs a GPU, or several processes": r"check-gpu|^torchrun|^accelerate|runs/large",
    "needs a public data set": r"mqm|wmt18|synthetic|data/mix|et-en|--lang all|prepare mlqe-pe --lang ro-en -o",
    "is one of the recorded runs, or trains many models": r"experiments/results|forest --by-feature|--seeds|--grid",
    "needs an engine that translates, as test_tutorial.py trains": r"engine/data-bin",
    "needs more rows than there is time for": r"adapt -s source\.en|--model models/ours|models/paper",
    "is slow, and much like one that runs": r"models/quest|features -s source\.en -t mt\.de",
    "would go on with another example's run": r"runs/mine model\.nmt",
    "does not end": r"joint-qe serve",
}
SLOW = (
    r"runs/(mine|tuned)",
    r"runs/ladder",
    r"models/(forest|text|ensemble)",
    r"\bcheckpoints\b.*(my-model|test\.jsonl)|--save-dir checkpoints",
    r"runs/qe|estimates\.jsonl",
    r"features\.tsv",
    r"fine-tune rated\.jsonl",
)
"""Each finds commands that belong together. They run here only once today's manual no longer runs them all."""
SCORED_FIRST = {
    "scored.jsonl --gold": ["-i data/ro-en/valid.jsonl --model runs/ro-en/model -o scored.jsonl"],
    "--predictions scored.jsonl": ["-i data/ro-en/valid.jsonl --model runs/ro-en/model -o scored.jsonl"],
    "--scored scored.jsonl --accepted": ["-i job.csv -o scored.jsonl"],
    "reviewed.jsonl --scored": ["-i reviewed.jsonl -o scored.jsonl"],
    "--scored deepl.jsonl": ["-s source.en -t deepl.de -o deepl.jsonl", "-s source.en -t ours.de -o ours.jsonl"],
}
"""The arguments of `score` that make what an example supposes to be there."""


def write_table(name, rows, **columns):
    """`columns` has each header, with the key of the rows that fills it."""
    with open(name, "w", newline="") as stream:
        table = csv.writer(stream, delimiter="\t" if name.endswith(".tsv") else ",")
        table.writerows([columns, *([row[key] for key in columns.values()] for row in rows)])


def write_line_files(rows):
    def fairseq_output(number, row):
        scores = " ".join(str(-1 - bad) for bad in [*row["mt_tags"], False])
        cells = {"S": row["src"], "T": row["pe"], "H": f"-1\t{row['mt']}", "P": scores}
        return "\n".join(f"{kind}-{number}\t{cell}" for kind, cell in cells.items())

    contents = {
        "all.ro job.en tok.en": [row["src"] for row in rows],
        "all.en c.en mt.en mt.de mt.bpe deepl.de job.de tok.de": [row["mt"] for row in rows],
        "b.de ours.de edited.de tok.pe": [row["pe"] for row in rows],
        "word_probas": [" ".join(str(-1 - bad) for bad in row["mt_tags"]) for row in rows],
        "src-pe.links": ["0-0"] * len(rows),
        "out/generate-test.txt out/generate-valid.txt": [fairseq_output(*each) for each in enumerate(rows)],
    }
    Path("out").mkdir()
    for names, lines in contents.items():
        for name in names.split():
            Path(name).write_text("".join(f"{line}\n" for line in lines))


def write_other_files():
    """Those that the reference page and the tutorial suppose, and `desk` lacks."""
    write_line_files(tiny.labelled_rows(12, 1))
    rows = [
        row | {"key": f"k{at}", "major_error": int(row["hter"] > 0.3)} for at, row in enumerate(tiny.labelled_rows(110))
    ]
    for name in ("labelled.jsonl", "reviewed.jsonl"):
        tiny.write_jsonl(Path(name), rows)
    for name in ("segments.csv", "test.tsv", "strings.csv", "export.csv", "labelled.csv", "train.csv", "dev.csv"):
        write_table(name, rows[:12], src="src", mt="mt", hter="hter", Key="key", Final="pe")
    write_table("new-labels.csv", rows[:12], src="src", mt="mt", major_error="major_error")
    write_table("rated.csv", rows[:50], src="src", mt="mt", Rating="da")
    write_table("job.csv", rows[:50], Source="src", Target="mt", Final="pe", DeepL="mt", Ours="pe")

    sides = '<tuv xml:lang="en"><seg>{src}</seg></tuv><tuv xml:lang="de"><seg>{mt}</seg></tuv>'
    units = "".join(f"<tu>{sides.format(**row)}</tu>" for row in rows[:12])
    Path("memory.tmx").write_text(f'<tmx version="1.4"><header srclang="en"/><body>{units}</body></tmx>')
    for name, example in {"job.xlf": "job.xlf", "edited.xlf": "job.xlf", "terms.csv": "terms.csv"}.items():
        shutil.copy(ROOT / "examples" / example, name)
    tiny.make_fairseq("fairseq_bpe", Path("ro-en"), 1, ("ro", "en"))


def lines_to_run():
    todays = [words for page in PAGES for words in commands(page, "sh")]
    lines = list(commands_of("joint-qe", "fairseq-train", "fairseq-generate"))
    lines = [line for line in lines if not any(re.search(pattern, line) for pattern in ONLY_PARSED.values())]
    for pattern in SLOW:
        together = [line for line in lines if re.search(pattern, line)]
        if all(shlex.split(line) in todays for line in together):
            lines = [line for line in lines if line not in together]
    return lines


def outcome(cli, line, monkeypatch):
    """The status and the error output."""
    program, words = program_and_words(line)
    if program != "joint-qe":
        done = run(program, *words, check=False)
        return done.returncode, done.stderr
    Path("piped").write_text(f"{shlex.split(line)[1]}\n" if line.startswith("echo ") else "")
    with open("piped") as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        status, _, error = cli(*words)
    return status, error


def test_the_commands_run_and_write_the_keys(cli, monkeypatch):
    write_other_files()
    failures, keys = [], set()
    for line in lines_to_run():
        for arguments in (each for words, listed in SCORED_FIRST.items() if words in line for each in listed):
            assert cli("score", *arguments.split())[0] == 0, arguments
        output = Path(named[1]) if (named := re.search(r" -o (\S+)", line)) else None
        if output and output.is_file():
            output.unlink()  # an earlier example's
        status, error = outcome(cli, line, monkeypatch)
        if status or (output and not output.exists()):
            failures.append(f"{line}\n{error[-500:]}")
        elif line.startswith("joint-qe score") and output and output.suffix == ".jsonl":
            keys |= {key for row in tiny.read_jsonl(output) for key in row}
    assert not failures, "\n".join(failures)

    Path("odd.jsonl").write_text('{"src": "14 days", "mt": "41 Tage"}\n{"src": "no translation"}\n')
    flags = "--model runs/ro-en/model --calibration ro-en.json --rules --on-error skip --format jsonl"
    _, printed, _ = cli("score", "-i", "odd.jsonl", *flags.split())
    keys |= {key for line in printed.splitlines() for key in json.loads(line)}
    assert set(kept("output keys")) - keys == set()


def test_the_python_blocks_and_the_opusfilter_config_run():
    from opusfilter.opusfilter import OpusFilter

    for name in kept("python blocks"):
        exec(compile(PYTHON_BLOCKS[name], name, "exec"), {})

    pairs = {("the big dog", "die groß Hund"): True, ("the big dog", "nicht nicht nicht"): False}
    for name, side in zip(("corpus.en", "corpus.de"), zip(*pairs, strict=True), strict=True):
        Path(name).write_text("".join(f"{text}\n" for text in side))
    for name in kept("opusfilter configs"):
        OpusFilter(yaml.safe_load((FOLDER / name).read_text())).execute_steps()
        assert Path("clean.de").read_text() == "die groß Hund\n"


def as_curl(client, url, *words):
    """Sends to the client's own server, whatever the host in `url`."""
    given = list(zip(words[::2], words[1::2], strict=True))
    uploads = dict(value.split("=@") for flag, value in given if flag == "-F")
    files = {field: (Path(path).name, Path(path).read_bytes()) for field, path in uploads.items()}
    body = {"files": files} if files else {"json": json.loads(dict(given)["--json"])}
    return client.post(f"/{url.partition('/')[2]}", **body).raise_for_status()


def test_the_server_answers_the_requests(cli, monkeypatch):
    answers, statuses = {}, {}

    def ask(port):
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:
            answers.update({words[0].split("/")[-1]: as_curl(client, *words) for words in commands_of("curl").values()})
            statuses.update({route: client.request(*route.split()).status_code for route in kept("routes")})

    async def ask_and_stop(server):
        await asyncio.to_thread(ask, server.servers[0].sockets[0].getsockname()[1])

    monkeypatch.setattr(uvicorn.Server, "main_loop", ask_and_stop)
    monkeypatch.setattr(sys, "setswitchinterval", lambda seconds: None)
    monkeypatch.delenv("JOINT_QE_API_KEY", raising=False)
    assert cli("serve", "--host", "127.0.0.1", "--port", 0)[0] == 0

    scored = answers["score"].json()
    assert scored["signature"]
    assert [(row["mt"], 0 <= row["score"] <= 100) for row in scored["rows"]] == [("Speichern", True)]
    assert '<note from="joint-qe">' in answers["check"].text
    assert statuses == {route: 200 if route.startswith("GET") else 422 for route in kept("routes")}  # no body is sent
