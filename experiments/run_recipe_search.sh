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
held_out=(--without-languages bn da el hu vi)

prepare() { [ -d "data/$1" ] || python -m joint_qe prepare "${@:2}" -o "data/$1"; }
prepare mlqe-pe mlqe-pe --lang all --from "$source/mlqe-pe"
prepare mqm mqm --from "$source/mqm"
prepare synthetic synthetic --from "$source/ntrex/ntrex.jsonl.xz" --tatoeba "$source/tatoeba/deu-eng.zip" --rows 30000
prepare pairs pairs --from "$source" --rows 40000 --masked-words 4500 "${held_out[@]}" --without-kinds unit
prepare rated rated --from "$source/rated"
prepare with-pairs mix --rows 12000 --groups "${held_out[@]}" \
  --share data/mlqe-pe=35 --share data/mqm=23 --share data/pairs=28 --share data/rated=7 --share data/synthetic=7
mkdir -p runs
[ -f runs/dev.jsonl ] || python "$here/recipe_search.py" rows "$source/unseen" runs/dev.jsonl

try() {
  local name=$1 data=$2
  [[ -f "$here/recipe_runs/$name.json" || ($wanted != "  " && $wanted != *" $name "*) ]] && return
  python -m joint_qe train "data/$data" --config multilingual -o "runs/$name" \
    task.precision=int8 checkpoint.save_interval_updates=150 "${@:3}"
  python -m joint_qe score -i runs/dev.jsonl --model "runs/$name/model" --precision int8 --resume -o "runs/$name.txt"
  python "$here/recipe_search.py" record "$name" "runs/$name.txt" "data/$data, multilingual, ${*:3}"
}

plain=(model.estimator=plain model.top_layers=1 model.pooling=cls,mt,src model.head_dropout=0 task.groups=true)
try pairs with-pairs "${plain[@]}"
try pairs-by-length with-pairs "${plain[@]}" task.mix_lengths=false
try pairs-fp32 with-pairs "${plain[@]}" task.precision=fp32
try pairs-ranked with-pairs "${plain[@]}" criterion.ranking_weight=2
try pairs-no-spans with-pairs "${plain[@]}" model.heads=quality
try pairs-nine-layers with-pairs "${plain[@]}" model.encoder_layers=9 model.encoder_lora_layers=6
try pairs-rank-32 with-pairs "${plain[@]}" model.encoder_lora_rank=32
