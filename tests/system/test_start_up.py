"""The file that Python runs as it starts, in a process that has no use for it."""

import subprocess
import sys

from commands import ROOT

PROGRAM = """
import os, site, sys

def state():
    return set(sys.modules), dict(os.environ), list(sys.path), list(sys.path_hooks), list(sys.warnoptions)

before, finders = state(), list(sys.meta_path)
for _ in range(2):  # a virtual environment may read it twice
    site.addpackage(sys.argv[1], "zz_joint_qe.pth", set())
changes = [set(new) ^ set(old) for new, old in zip(state(), before)]
import email.message
(added,) = (finder for finder in sys.meta_path if finder not in finders)
print([name for change in changes for name in change if not name.startswith(("encodings", "_bootlocale"))], added.hook)
"""


def test_it_imports_nothing_and_adds_only_one_idle_finder():
    command = [sys.executable, "-S", "-c", PROGRAM, ROOT / "fairseq_plugins"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert (done.stdout, done.stderr) == ("[] None\n", "")
