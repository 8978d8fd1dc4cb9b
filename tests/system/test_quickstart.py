"""The quickstart's own command, with the real weights. It downloads MiniLM, so its process may use the network."""

import re
import shlex

from commands import ROOT, run_online


def test_the_quickstart_gives_each_sample_row_its_right_verdict():
    program, *arguments = shlex.split((ROOT / "scripts/quickstart.sh").read_text().splitlines()[-1])
    assert program == ".venv/bin/joint-qe"
    done = run_online(*arguments, cwd=ROOT)
    verdicts = re.findall(r"^#\d +\S+ +(\w+)", done.stdout, re.MULTILINE)
    assert verdicts == ["accept", "review", "review", "accept", "review", "review"]
    assert "Der Zug nach [München] fährt um [drei] Uhr ab." in done.stdout
