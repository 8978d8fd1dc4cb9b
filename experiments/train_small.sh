#!/usr/bin/env bash
# Trains the pairs-small recipe into runs/small-main, with five languages and one kind of error kept out. From there,
# runs/small-taught learns rows that keep nothing out, and whose labels are half the teacher's.
# A stage that has its model is skipped, and a stopped one goes on, as does the teacher's labelling.
#
#   experiments/train_small.sh DATA TEACHER
#
# DATA is as for run_recipe_search.sh.
set -euo pipefail
source=$1 here=$(dirname "$0")
source "$here/recipe_data.sh"

train() { [ -d "runs/$1/model" ] || python -m joint_qe train "data/$1" --config pairs-small -o "runs/$1" "${@:2}"; }

prepare_pairs pairs
prepare_pairs pairs-3
prepare_rare rare
prepare small-main mix --groups --rows 300000 "${held_out[@]}" --share data/mlqe-pe=21 --share data/rare=7 \
  --share data/mqm=25 --share data/pairs=18 --share data/pairs-3=18 --share data/rated=7 --share data/synthetic=5
train small-main lr_scheduler.end_learning_rate=1e-4

prepare_mix untaught all-pairs all-rare --rows 64000 --seed 3
[ -f runs/teacher.jsonl ] ||
  python -m joint_qe score -i data/untaught/train.jsonl --model "$2" --no-rules --resume -o runs/teacher.jsonl
prepare small-taught taught --from data/untaught --scored runs/teacher.jsonl
train small-taught model.init_model=runs/small-main/model optimization.lr=2e-4 optimizer.encoder_lr=1e-4
