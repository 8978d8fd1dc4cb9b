#!/usr/bin/env bash
# Trains the pairs-large recipe in stages of 30,000 new rows, and records each stage's scores on the search's dev rows.
# A stage that is recorded is skipped, and one that was stopped goes on.
#
#   experiments/train_large.sh DATA LAST_STAGE
#
# DATA is as for run_recipe_search.sh.
set -euo pipefail
source=$1 here=$(dirname "$0")
source "$here/recipe_data.sh"

for stage in $(seq "$2"); do
  name=large-$stage start=()
  [ -f "$here/recipe_runs/$name.json" ] && continue
  [ "$stage" -gt 1 ] && start=("model.init_model=runs/large-$((stage - 1))/model")
  prepare "$name" mix --rows 30000 --stage "$stage" --groups "${held_out[@]}" \
    --share data/mlqe-pe=30 --share data/mqm=28 --share data/pairs=27 --share data/rated=9 --share data/synthetic=6
  [ -d "runs/$name/model" ] || python -m joint_qe train "data/$name" --config pairs-large -o "runs/$name" "${start[@]}"
  python -m joint_qe score -i runs/dev.jsonl --model "runs/$name/model" --no-rules --resume -o "runs/$name.txt"
  python "$here/recipe_search.py" record "$name" "runs/$name.txt" "data/$name, pairs-large ${start[*]}"
done
