"""Refresh the printed outputs and the screenshots of the README and the manual, from the shipped models.

examples:
  python docs/refresh.py
  python docs/refresh.py --check docs/score.md docs/images/report.png

A page marks a `text` block with `<!--output-->` on the line before it. The block then holds what the `sh`, `bash` or
`python` block above it prints. With `<!--stdout-->`, it leaves out the messages on standard error. A page's marked
commands run in order, in a scratch folder that has only a copy of examples/. Its other commands do not run.

Scores in int8 differ a little between processors, and pictures differ with the installed fonts.
"""

import argparse
import difflib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure
from playwright.sync_api import Page, expect, sync_playwright

from joint_qe.jobs.checking.score_cache import ScoreCache

ROOT = Path(__file__).resolve().parents[1]
JOB = "examples/job.xlf --glossary examples/terms.csv"
WIDTH = 1200
PLOTTED = {"COMET, fp32": "CometKiwi"} | {f"{size}, int8": size for size in ("large", "base", "small")}
"""Each point's row among the speeds, and its row in the model card."""

_MARK = re.compile(r"<!-- *(output|stdout) *-->")
_BLOCK = re.compile(rf"^(?:{_MARK.pattern}\n+)?```(?P<language>\w*)\n(?P<text>.*?)^```", re.DOTALL | re.MULTILINE)
_PROGRESS_BAR = re.compile(r"(?:\r[^\r\n]*?\[\d+:\d\d[^\]\n]*\] *)+\n?")
_JOINT_QE = [sys.executable, "-m", "joint_qe"]
_SHELL_START = f"""set -e -o pipefail
joint-qe() {{ {shlex.join(_JOINT_QE)} "$@" || [ "$1 $?" = "check 1" ]; }}
"""
"""The status 1 of `check` means findings, which is what a page wants to show."""
_OFFLINE_BROWSER = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


class Failure(Exception):
    """A page or a picture cannot be refreshed, and stays as it was."""


@dataclass
class Desk:
    """A reader's working directory. The cache is not the user's own, whose scores and edits would show."""

    folder: Path
    cache: Path

    def start(self, words: list[str], errors: int = subprocess.STDOUT) -> subprocess.Popen[bytes]:
        ScoreCache(str(self.cache)).clear()  # or what `check` prints would depend on the commands before it
        environment = os.environ | {
            "JOINT_QE_CACHE": str(self.cache),
            "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])),
            "PYTHONUNBUFFERED": "1",  # so that the two streams come in the order in which a terminal shows them
            "PYTHONUTF8": "1",
            "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        }
        return subprocess.Popen(
            words, cwd=self.folder, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        )

    def printed(self, language: str, code: str, with_errors: bool = True) -> str:
        words = [sys.executable, "-c", code] if language == "python" else ["bash", "-c", _SHELL_START + code]
        with self.start(words, subprocess.STDOUT if with_errors else subprocess.PIPE) as process:
            output, errors = process.communicate()
        if process.returncode:
            raise Failure(f"this failed:\n{code.strip()}\n{(errors or output).decode().rstrip()}")
        lines = _PROGRESS_BAR.sub("", output.decode()).rstrip().splitlines()
        return "".join(f"{line.rstrip()}\n" for line in lines)


def refreshed_page(text: str, desk: Desk) -> str:
    blocks = list(_BLOCK.finditer(text))
    marked = [(above, block) for above, block in zip([None, *blocks], blocks, strict=False) if block[1]]
    if len(marked) != len(re.findall(f"^{_MARK.pattern}", text, re.MULTILINE)):
        raise Failure("a mark has no block after it")
    pieces: list[str] = []
    done = 0
    for above, block in marked:
        if block["language"] != "text" or not above or above["language"] not in ("sh", "bash", "python"):
            line = text.count("\n", 0, block.start()) + 1
            raise Failure(f"line {line}: a mark belongs on a text block that follows an sh, bash or python block")
        output = desk.printed(above["language"], above["text"], with_errors=block[1] == "output")
        pieces += [text[done : block.start("text")], output]
        done = block.end("text")
    return "".join([*pieces, text[done:]])


@contextmanager
def browser_page(height: int) -> Iterator[Page]:
    with sync_playwright() as playwright:
        found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
        with playwright.chromium.launch(executable_path=next(found, None), args=_OFFLINE_BROWSER) as browser:
            page = browser.new_page(viewport={"width": WIDTH, "height": height}, color_scheme="light", locale="en-GB")
            page.set_default_timeout(600_000)  # the page of `review` waits for the model to load
            yield page


@contextmanager
def review_address(desk: Desk) -> Iterator[str]:
    with desk.start([*_JOINT_QE, "review", *JOB.split(), "--no-browser"]) as server:
        try:
            lines = []
            for line in map(bytes.decode, server.stdout or ()):
                if found := re.match(r"review at (http://127\.0\.0\.1:\S+)", line):
                    yield found[1]
                    return
                lines.append(line)
            raise Failure(f"joint-qe review did not start:\n{''.join(lines).rstrip()}")
        finally:
            server.terminate()


def report_picture(desk: Desk) -> bytes:
    desk.printed("sh", f"joint-qe report -i {JOB} -o report.html")
    with browser_page(height=1000) as page:
        page.goto((desk.folder / "report.html").as_uri())
        page.locator("li.segment").last.wait_for()
        return page.screenshot()


def review_picture(desk: Desk) -> bytes:
    """The editor, with one segment corrected and another open on its lost placeholder."""
    with review_address(desk) as address, browser_page(height=1400) as page:
        page.goto(address)
        page.locator("li.segment, #error:not(:empty)").first.wait_for()
        if error := page.locator("#error").inner_text():
            raise Failure(f"the page says: {error}")
        corrected, opened = (page.locator("li.segment", has_text=source) for source in ("Your trial", "Delete"))
        corrected.press("Enter")
        corrected.get_by_role("textbox").fill("Ihre Testphase endet in 14 Tagen.")
        page.keyboard.press("Enter")
        corrected.locator(".status", has_text="edited").wait_for()
        page.keyboard.press("Escape")
        opened.press("Enter")
        expect(opened.get_by_role("textbox")).to_be_focused()
        # Above the list stands the scratch cache's path, which is new in each run.
        top, bottom = page.evaluate("""() => {
            const box = (element) => element.getBoundingClientRect();
            const rows = document.querySelectorAll("li.segment");
            return [box(document.querySelector("#list")).top - 8, box(rows[4]).bottom];
        }""")
        return page.screenshot(clip={"x": 0, "y": top, "width": WIDTH, "height": bottom - top})


def table_column(page: str, header: str) -> dict[str, str]:
    """By each row's first cell, from the page's first table that has this header."""
    text = (ROOT / "docs" / page).read_text().replace("`", "")
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        headers, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        if header in headers:
            return {row[0]: row[headers.index(header)] for row in rows}
    raise Failure(f"{page} has no table with the column {header}")


def speed_picture(_: Desk) -> bytes:
    """It is drawn from the manual's own tables, so that it cannot disagree with them."""
    speeds, means = table_column("performance.md", "Speed-up"), table_column("models.md", "Mean")
    intervals = table_column("models.md", "Its 95% interval")
    figure = Figure(figsize=(8, 4.4), layout="constrained")
    axes = figure.subplots()
    for run, model in PLOTTED.items():
        speed, mean = float(speeds[run]), float(means[model])
        low, high = map(float, intervals[model].split(" to "))
        colour = "dimgrey" if model == "CometKiwi" else "tab:blue"
        axes.errorbar(speed, mean, [[mean - low], [high - mean]], fmt="o", color=colour, capsize=3)
        axes.annotate(run, (speed, mean), xytext=(9, -3), textcoords="offset points")
    axes.set(xscale="log", xlim=(0.8, 50), ylabel="Correlation with people, on WMT22")
    axes.set_xlabel("Speed, as a multiple of COMET's")
    axes.set_xticks(ticks := [1, 2, 5, 10, 20], map(str, ticks))
    axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(
        "COMET's speed is that of one model of its shape, and its accuracy that of its makers' WMT22 submission.\n"
        "Bars are 95% intervals.",
        fontsize="small",
    )
    figure.savefig(picture := io.BytesIO(), dpi=WIDTH / 8, metadata={"Software": None})
    return picture.getvalue()


PICTURES = {"report.png": report_picture, "review.png": review_picture, "speed.png": speed_picture}


def refresh(path: Path, cache: Path, only_checks: bool) -> bool:
    """Whether it was up to date."""
    old = path.read_bytes() if path.exists() else b""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", Path(folder, "examples"))
        desk = Desk(Path(folder), cache)
        new = PICTURES[path.name](desk) if path.name in PICTURES else refreshed_page(old.decode(), desk).encode()
    if new == old:
        return True
    print(f"{os.path.relpath(path)}: {'differs' if only_checks else 'refreshed'}", flush=True)
    if path.name not in PICTURES:
        changes = difflib.unified_diff(old.decode().splitlines(), new.decode().splitlines(), n=0, lineterm="")
        print(*list(changes)[2:], sep="\n", flush=True)
    if not only_checks:
        path.write_bytes(new)
    return False


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, help="pages and screenshots (default: all)")
    parser.add_argument("--check", action="store_true", help="write nothing, and end with 1 if anything differs")
    args = parser.parse_args(argv)
    for path in args.paths:
        if path.name not in PICTURES and not (path.suffix == ".md" and path.is_file()):
            parser.error(f"{path} is neither a page nor one of {', '.join(PICTURES)}")
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    status = 0
    with tempfile.TemporaryDirectory() as cache:
        for path in args.paths or [*pages, *(ROOT / "docs/images" / name for name in PICTURES)]:
            try:
                if not refresh(path, Path(cache), args.check) and args.check:
                    status = max(status, 1)
            except Failure as failure:
                print(f"{os.path.relpath(path)}: {failure}", file=sys.stderr)
                status = 2
    return status


if __name__ == "__main__":
    sys.exit(main())
