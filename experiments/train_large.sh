#!/usr/bin/env bash
# Trains the pairs-large recipe in stages of 32,000 new rows, into runs/large-1, runs/large-2 and so on.
# A stage that has its model is skipped, and one that was stopped goes on.
#
#   experiments/train_large.sh DATA LAST_STAGE
#
# DATA is as for run_recipe_search.sh.
set -euo pipefail
source=$1 here=$(dirname "$0")
source "$here/recipe_data.sh"

for stage in $(seq "$2"); do
  name=large-$stage start=()
  [ -d "runs/$name/model" ] && continue
  [ "$stage" -gt 1 ] && start=("model.init_model=runs/large-$((stage - 1))/model")
  prepare "$name" mix --rows 32000 --stage "$stage" --groups "${held_out[@]}" \
    --share data/mlqe-pe=28 --share data/mqm=27 --share data/pairs=33 --share data/rated=7 --share data/synthetic=5
  python -m joint_qe train "data/$name" --config pairs-large -o "runs/$name" "${start[@]}"
done
