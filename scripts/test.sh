#!/usr/bin/env bash
# Runs the linters and the tests. Any arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh
export PATH="$PWD/.venv/bin:$PATH"

# The report's test drives a browser.
if ! command -v chromium chromium-browser google-chrome > /dev/null; then
  if [ "$(id -u)" = 0 ] && command -v apt-get > /dev/null; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium > /dev/null
  else
    playwright install chromium
  fi
fi

# msgfmt judges the PO files that the tests write.
if ! command -v msgfmt > /dev/null && [ "$(id -u)" = 0 ] && command -v apt-get > /dev/null; then
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends gettext > /dev/null
fi

ruff check .
ruff format --check .
lint-imports
# mypy uses one core, so it runs beside the tests. Those are of tiny models, for which two processes beat two threads.
types=$(mktemp) && trap 'rm -f "$types"' EXIT
mypy > "$types" 2>&1 &
status=0
OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder "$@" || status=$?
wait $! || status=$?
cat "$types"
exit $status
