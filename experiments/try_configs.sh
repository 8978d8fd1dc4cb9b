#!/usr/bin/env bash
# Trains each NMT mode and each kind of evidence for 100 small updates on real rows, then exports and scores.
# usage: experiments/try_configs.sh data/ro-en runs/try
set -euo pipefail
data=$1 runs=$2
joint_qe=$(dirname "$0")/../.venv/bin/joint-qe

mkdir -p "$runs"
head -n 400 "$data/train.jsonl" > "$runs/train.jsonl"
head -n 100 "$data/valid.jsonl" > "$runs/valid.jsonl"
"$joint_qe" prepare files --train "$runs/train.jsonl" --valid "$runs/valid.jsonl" -o "$runs/data"
for config in ablations/bottleneck word-features hidden-states nmt-lora nmt-full; do
  run=$runs/$(basename $config)
  "$joint_qe" train "$runs/data" --config $config -o "$run" dataset.batch_size=4 optimization.max_update=100 \
    lr_scheduler.warmup_updates=10 checkpoint.no_save_optimizer_state=true 2> "$run.log"
  echo "$config: $(grep -a train_inner "$run.log" | grep -o ' loss=[0-9.]*' | xargs)"
  "$joint_qe" evaluate "$runs/valid.jsonl" --model "$run/model" --quiet
done
