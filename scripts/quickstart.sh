#!/usr/bin/env bash
# Scores a few good and bad English-German translations with the base model. XLM-R is a 1.1 GB download.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh --scoring

.venv/bin/joint-qe score -s examples/source.en -t examples/mt.de --model base --show-words
