#!/usr/bin/env bash
# Makes .venv with every extra, fairseq and the test tools. fairseq's build needs a C++ compiler.
# With --scoring, it installs only what scoring needs, and compiles nothing. Either returns at once when .venv has it all.
# Set PYTHON to choose the interpreter (3.11 or later).
set -euo pipefail
cd "$(dirname "$0")/.."

case "$*" in
  "") parts=everything ;;
  --scoring) parts=scoring ;;
  *) echo "usage: scripts/setup.sh [--scoring]" >&2 && exit 2 ;;
esac

stamp=.venv/.installed
recipe=$({ pwd; cat pyproject.toml setup.py constraints.txt fairseq_plugins/*.pth scripts/setup.sh; } | cksum)
case "$(cat "$stamp" 2> /dev/null)" in
  "$recipe everything" | "$recipe $parts") exit 0 ;;
esac

python=${PYTHON:-python3}
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11) and "joint-qe needs Python 3.11 or later; set PYTHON")'
echo "Installing into .venv. This takes a few minutes, once." >&2
rm -f "$stamp"
"$python" -m venv .venv
install() { .venv/bin/python -m pip install --quiet --constraint constraints.txt "$@" >&2; }
if [ $parts = scoring ]; then
  install --editable .
else
  install --editable '.[train,deepspeed,embeddings,server,dev]'
  # fairseq's own pins cannot be met; the train extra has what it really needs.
  install --no-deps fairseq==0.12.2
  # The tests use only its tokeniser, and it would bring Sphinx and pandas.
  install --no-deps indic-nlp-library
fi
echo "$recipe $parts" > "$stamp"
