#!/usr/bin/env bash
# The MLQE-PE experiments. One that has a result.json in results/ is skipped: remove that to train it again.
# usage: scripts/run_experiments.sh mlqe-pe mlqe-pe-v1.0.0   (clones of sheffieldnlp/mlqe-pe, the second at that tag)
set -euo pipefail
clone=$(realpath "$1") old_clone=$(realpath "$2")
cd "$(dirname "$0")/.."
export PATH="$PWD/.venv/bin:$PATH"

prepare() { [ -d "data/$1" ] || joint-qe prepare mlqe-pe --from "$clone" -o "data/$1" --lang "${@:2}"; }
ablate() { joint-qe ablate "$@" -o results; }

prepare ro-en ro-en
ablate data/ro-en --configs ablations/{no-features,bottleneck}

edits=(--set "model.heads=hter,mt,gap,src" task.pooled_thresholds=true)
for pair in en-de en-zh; do prepare $pair-v1 $pair --post-edits-from "$old_clone"; done
ablate data/en-de-v1 --configs base en-de "${edits[@]}"
ablate data/en-zh-v1 --configs logged "${edits[@]}" model.word_features=true

for pair in en-de en-zh et-en ne-en si-en ru-en; do prepare $pair $pair; done
ablate data/en-de --configs en-de
ablate data/{en-zh,et-en,ne-en,si-en,ru-en} --configs logged

ablate data/ro-en --configs ablations/{no-features,wide-layer,word-features,with-logged,hidden-states,nmt-lora}
ablate data/ro-en --configs ablations/{no-features,bottleneck} --seeds 1 2 3

prepare all all
ablate data/all --configs logged --set optimization.max_epoch=1
