#!/usr/bin/env bash
# Trains the pairs-large recipe in stages of 16,000 new rows, into runs/large-1, runs/large-2 and so on.
# These keep out five languages and one kind of error. With --finish, a last stage of 64,000 rows takes them in, while
# the rate falls to nothing, and ends in runs/large-last. A stage that has its model is skipped, and a stopped one goes on.
#
#   experiments/train_large.sh DATA STAGES [--finish]
#
# DATA is as for run_recipe_search.sh.
set -euo pipefail
source=$1 here=$(dirname "$0") start=()
source "$here/recipe_data.sh"

stage() {
  local name=$1 pairs=$2 rate=$3
  if [ ! -d "runs/$name/model" ]; then
    prepare_mix "$name" "$pairs" "${@:4}"
    python -m joint_qe train "data/$name" --config pairs-large -o "runs/$name" \
      "lr_scheduler.end_learning_rate=$rate" "${start[@]}"
  fi
  start=("model.init_model=runs/$name/model")
}

for number in $(seq "$2"); do
  # Twelve stages use up a folder of minimal pairs.
  [ "$number" -le 12 ] && pairs=pairs || pairs=pairs-$(((number - 1) / 12 + 2))
  stage "large-$number" $pairs 3e-4 --rows 16000 --stage "$number" "${held_out[@]}"
done
if [ "${3:-}" = --finish ]; then
  stage large-last all-pairs 0 --rows 64000 --seed 2
fi
