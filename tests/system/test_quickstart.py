"""The quickstart's own command, with the real weights. It downloads MiniLM, so its process may use the network."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_quickstart_gives_each_sample_row_its_right_verdict():
    program, *arguments = shlex.split((ROOT / "scripts/quickstart.sh").read_text().splitlines()[-1])
    assert program == ".venv/bin/joint-qe"
    online = {name: value for name, value in os.environ.items() if name != "HF_HUB_OFFLINE"}
    command = [sys.executable, "-m", "joint_qe", *arguments]
    done = subprocess.run(command, cwd=ROOT, env=online, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    verdicts = re.findall(r"^#\d +\S+ +(\w+)", done.stdout, re.MULTILINE)
    assert verdicts == ["accept", "review", "review", "accept", "review", "review"]
    assert "Der Zug nach [München] fährt um [drei] Uhr ab." in done.stdout
