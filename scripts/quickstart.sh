#!/usr/bin/env bash
# Scores a few good and bad English-German translations with t5-small (a 240 MB download). No training.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh

scores=$(.venv/bin/joint-qe score -s examples/source.en -t examples/mt.de --lang en-de --nmt google-t5/t5-small)
paste <(echo "$scores") examples/source.en examples/mt.de |
  awk -F '\t' '$2 != source { source = $2; print source } { printf "  %6.2f  %s\n", $1, $3 }'
