#!/usr/bin/env bash
# Runs the linters and the tests. Any arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh
export PATH="$PWD/.venv/bin:$PATH"

ruff check .
ruff format --check .
mypy
lint-imports
# The models are tiny, so two processes do better than two threads.
OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist loadfile "$@"
