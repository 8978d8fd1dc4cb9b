#!/usr/bin/env bash
# Scores a few good and bad English-German translations with the small model, whose encoder is a 0.5 GB download.
# It installs the versions in constraints.txt, so a PyTorch wheel in PIP_FIND_LINKS must be that version.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh --scoring

.venv/bin/joint-qe score -s examples/source.en -t examples/mt.de --show-words --model small
