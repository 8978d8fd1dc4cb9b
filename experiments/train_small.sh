#!/usr/bin/env bash
# Trains the pairs-small recipe in stages of 64,000 new rows, into runs/small-1, runs/small-2 and so on. With a teacher,
# it then learns 128,000 rows whose labels are half the teacher's, while the rate falls to nothing, in runs/small-taught.
# A stage that has its model is skipped, and a stopped one goes on, as does the teacher's labelling.
#
#   experiments/train_small.sh DATA STAGES [TEACHER]
#
# DATA is as for run_recipe_search.sh.
set -euo pipefail
source=$1 here=$(dirname "$0") start=()
source "$here/recipe_data.sh"

train() { python -m joint_qe train "data/$1" --config pairs-small -o "runs/$1" "${@:2}" "${start[@]}"; }

for number in $(seq "$2"); do
  if [ ! -d "runs/small-$number/model" ]; then
    prepare_mix "small-$number" all-pairs all-rare --rows 64000 --stage "$number"
    train "small-$number" lr_scheduler.end_learning_rate=6e-4
  fi
  start=("model.init_model=runs/small-$number/model")
done
if [ -n "${3:-}" ] && [ ! -d runs/small-taught/model ]; then
  prepare_mix untaught all-pairs all-rare --rows 128000 --seed 3
  [ -f runs/teacher.jsonl ] ||
    python -m joint_qe score -i data/untaught/train.jsonl --model "$3" --no-rules --resume -o runs/teacher.jsonl
  prepare small-taught taught --from data/untaught --scored runs/teacher.jsonl
  train small-taught
fi
