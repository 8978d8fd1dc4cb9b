#!/usr/bin/env bash
# The runs that the next shipped models' recipe is chosen from, on XLM-R base. Each changes one thing in an earlier one.
# A run that is recorded is skipped, and one that was stopped goes on. Give names to run only those.
#
#   experiments/run_recipe_search.sh DATA [NAME ...]
#
# DATA holds mlqe-pe, mqm, ntrex, tatoeba, parallel, lexicon, rated and unseen. On two cores, it is fastest to run two
# names at once with OMP_NUM_THREADS=1, once the first has prepared the data.
set -euo pipefail
source=$1 wanted=" ${*:2} " here=$(dirname "$0")
source "$here/recipe_data.sh"
prepare_pairs pairs
prepare with-pairs mix --rows 12000 --groups "${held_out[@]}" \
  --share data/mlqe-pe=35 --share data/mqm=23 --share data/pairs=28 --share data/rated=7 --share data/synthetic=7

try() {
  local name=$1 data=$2 config=$3
  [[ -f "$here/recipe_runs/$name.json" || ($wanted != "  " && $wanted != *" $name "*) ]] && return
  python -m joint_qe train "data/$data" --config "$config" -o "runs/$name" \
    task.precision=int8 checkpoint.save_interval_updates=150 "${@:4}"
  python -m joint_qe score -i runs/dev.jsonl --model "runs/$name/model" --precision int8 --resume -o "runs/$name.txt"
  python "$here/recipe_search.py" record "$name" "runs/$name.txt" "data/$data, $config ${*:4}"
}

plain=(model.estimator=plain model.top_layers=1 model.pooling=cls,mt,src model.head_dropout=0 task.groups=true)
try pairs with-pairs multilingual "${plain[@]}"
try pairs-recipe with-pairs pairs
try pairs-recipe-unranked with-pairs pairs criterion.ranking_weight=0
try pairs-recipe-rank-32 with-pairs pairs model.encoder_lora_rank=32
