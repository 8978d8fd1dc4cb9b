"""The server beside the CLI and a direct call, and under overload. It starts its own server, on loopback.

.venv/bin/python benchmarks/benchmark_server.py data/ro-en/valid.jsonl --model base

The CLI's start-up is not counted, as the server's is not. Memory is read from Linux's /proc.
"""

import argparse
import asyncio
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx

from joint_qe import Scorer

CLIENTS, OVERLOAD, LATENCY_ROWS = 32, 4, 40
Rows = Sequence[dict[str, str]]


@contextmanager
def serving(command: Sequence[str]) -> Iterator[tuple[str, int]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*command, "--port", str(port)]) as process:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=9)) as client:
                client.get(f"http://127.0.0.1:{port}/ready").raise_for_status()
            yield f"http://127.0.0.1:{port}/v1/score", process.pid
        finally:
            process.terminate()


def through_cli(command: Sequence[str], rows: Rows) -> tuple[float, list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        (given := Path(folder, "rows.jsonl")).write_text("".join(json.dumps(row) + "\n" for row in rows))
        start = time.perf_counter()
        printed = subprocess.check_output([*command, "-i", given, "--format", "jsonl"])
        return time.perf_counter() - start, [json.loads(line)["score"] for line in printed.splitlines()]


async def through_clients(url: str, rows: Rows) -> tuple[float, list[float]]:
    waiting, scores = iter(enumerate(rows)), [0.0] * len(rows)

    async def send_in_turn(client: httpx.AsyncClient) -> None:
        for place, row in waiting:
            scores[place] = (await client.post(url, json={"rows": [row]})).json()["rows"][0]["score"]

    async with httpx.AsyncClient(timeout=60, limits=httpx.Limits(max_keepalive_connections=CLIENTS)) as client:
        start = time.perf_counter()
        await asyncio.gather(*(send_in_turn(client) for _ in range(CLIENTS)))
        return time.perf_counter() - start, scores


def latencies(url: str, scorer: Scorer, rows: Rows) -> Iterator[tuple[float, float]]:
    """Each row's direct call and request. The pauses let the other process's threads go to sleep."""
    with httpx.Client() as client:
        for row in rows:
            time.sleep(0.1)
            start = time.perf_counter()
            scorer.score([row])
            direct = time.perf_counter() - start
            time.sleep(0.1)
            start = time.perf_counter()
            client.post(url, json={"rows": [row]}).raise_for_status()
            yield direct, time.perf_counter() - start


async def overload(url: str, pid: int, rows: Rows, rate: float, seconds: float) -> None:
    statuses, memory, count = Counter[int](), [], round(rate * seconds)

    async def send(client: httpx.AsyncClient, row: dict[str, str]) -> None:
        status = (await client.post(url, json={"rows": [row]})).status_code
        statuses[status] += 1

    async with httpx.AsyncClient(timeout=60) as client, asyncio.TaskGroup() as requests:
        start = time.perf_counter()
        for number, row in enumerate(islice(cycle(rows), count), 1):
            await asyncio.sleep(start + number / rate - time.perf_counter())
            requests.create_task(send(client, row))
            if number % (count // 4) == 0:
                memory += re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    print(f"{rate:.0f} requests a second for {seconds:.0f} s: {dict(statuses)}")
    print("GB after each quarter:", *(f"{int(kilobytes) / 1e6:.2f}" for kilobytes in memory))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", type=Path, help="JSONL with src and mt")
    parser.add_argument("--model", default="base")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=120, help="of overload")
    args = parser.parse_args()
    lines = args.rows.read_bytes().splitlines()[: args.count]
    rows = [{"src": row["src"], "mt": row["mt"]} for row in map(json.loads, lines)]
    score, serve = (
        [sys.executable, "-m", "joint_qe", name, "--model", args.model, "--precision", args.precision, "-q"]
        for name in ("score", "serve")
    )

    start_up = min(through_cli(score, rows[:1])[0] for _ in range(2))
    seconds, expected = through_cli(score, rows)
    with serving(serve) as (url, pid):
        served_seconds, scores = asyncio.run(through_clients(url, rows))
        cli_rate, rate = len(rows) / (seconds - start_up), len(rows) / served_seconds
        print(f"rows a second: CLI {cli_rate:.1f}, {CLIENTS} clients {rate:.1f} ({rate / cli_rate:.0%})")
        print(f"largest difference: {max(abs(a - b) for a, b in zip(scores, expected, strict=True)):.1e}")
        pairs = list(latencies(url, Scorer.load(args.model, precision=args.precision), rows[:LATENCY_ROWS]))
        direct, added = median(own for own, _ in pairs), median(served - own for own, served in pairs)
        print(f"one client: a direct call takes {1000 * direct:.0f} ms, and the server adds {1000 * added:.1f} ms")
        if args.seconds:
            asyncio.run(overload(url, pid, rows, OVERLOAD * rate, args.seconds))


if __name__ == "__main__":
    main()
