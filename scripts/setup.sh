#!/usr/bin/env bash
# Makes .venv with every extra, fairseq and the test tools. Returns at once when it is up to date.
# Set PYTHON to choose the interpreter (3.11 or later). fairseq's build needs a C++ compiler.
set -euo pipefail
cd "$(dirname "$0")/.."

stamp=.venv/.installed
wanted=$({ pwd; cat pyproject.toml setup.py constraints.txt fairseq_plugins/*.pth scripts/setup.sh; } | cksum)
if [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$wanted" ]; then
  exit 0
fi

python=${PYTHON:-python3}
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11) and "joint-qe needs Python 3.11 or later; set PYTHON")'
echo "Installing into .venv. This takes a few minutes, once." >&2
"$python" -m venv .venv
install() { .venv/bin/python -m pip install --quiet --constraint constraints.txt "$@" >&2; }
install --editable '.[train,deepspeed,embeddings,server,dev]'
# fairseq's own pins cannot be met; the train extra has what it really needs.
install --no-deps fairseq==0.12.2
# The tests use only its tokeniser, and it would bring Sphinx and pandas.
install --no-deps indic-nlp-library
echo "$wanted" > "$stamp"
