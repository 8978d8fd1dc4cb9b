#!/usr/bin/env bash
# Trains the pairs-large recipe in up to 36 stages of 16,000 rows, into runs/large-1, runs/large-2 and so on.
# These keep out five languages and one kind of error. With --finish, the later three quarters of the stages are averaged
# into runs/large-mean. From there, a last stage of 112,000 rows keeps nothing out, while the rate falls to nothing.
# runs/large-final is its average with the middle stages. A stage that has its model is skipped, and a stopped one goes on.
#
#   experiments/train_large.sh DATA STAGES [--finish]
#
# DATA is as for run_recipe_search.sh.
set -euo pipefail
source=$1 here=$(dirname "$0") start=()
source "$here/recipe_data.sh"

stage() {
  local name=$1 pairs=$2 rare=$3 rate=$4 last_rate=$5
  if [ ! -d "runs/$name/model" ]; then
    prepare_mix "$name" "$pairs" "$rare" "${@:6}"
    python -m joint_qe train "data/$name" --config pairs-large -o "runs/$name" "optimization.lr=$rate" \
      "optimizer.encoder_lr=$rate" "lr_scheduler.end_learning_rate=$last_rate" "${start[@]}"
  fi
  start=("model.init_model=runs/$name/model")
}

# Twelve stages use up a folder of minimal pairs, and the loss stops falling at their rate.
folders=(pairs pairs-3 pairs-4) rates=(3e-4 1.5e-4 1e-4)
for number in $(seq "$2"); do
  round=$(((number - 1) / 12)) rare=none
  [ "$number" -le 18 ] || rare=rare
  stage "large-$number" "${folders[round]}" "$rare" "${rates[round]}" "${rates[round]}" \
    --rows 16000 --stage "$number" "${held_out[@]}"
done
if [ "${3:-}" = --finish ]; then
  [ -d runs/large-mean/model ] ||
    python "$here/average_models.py" $(seq -f runs/large-%g/model $((($2 + 3) / 4)) "$2") -o runs/large-mean/model
  start=(model.init_model=runs/large-mean/model)
  stage large-last all-pairs all-rare "${rates[round]}" 0 --rows 112000 --seed 2
  # Alone, the last stage ranks WMT's dev sets .02 worse than the middle ones do. Of 36 stages, these are 9 to 28.
  middle=$(seq -f runs/large-%g/model $((($2 + 3) / 4)) $(((7 * $2 + 8) / 9)))
  [ -d runs/large-final/model ] ||
    python "$here/average_models.py" $middle runs/large-last/model{,,,,} -o runs/large-final/model
fi
