#!/usr/bin/env bash
# The MLQE-PE experiments. One that has a result.json in experiments/results/ is skipped: remove that to train it again.
# usage: experiments/run_experiments.sh mlqe-pe mlqe-pe-v1.0.0   (clones of sheffieldnlp/mlqe-pe, the second at that tag)
set -euo pipefail
clone=$(realpath "$1") old_clone=$(realpath "$2")
cd "$(dirname "$0")/.."
export PATH="$PWD/.venv/bin:$PATH"
# Memory for time: keep each batch shape's kernels, and keep freed blocks for the next update.
export ONEDNN_PRIMITIVE_CACHE_CAPACITY=4096 LRU_CACHE_CAPACITY=4096 GLIBC_TUNABLES=glibc.malloc.hugetlb=1
export MALLOC_MMAP_THRESHOLD_=2000000000 MALLOC_TRIM_THRESHOLD_=8000000000

prepare() { [ -d "data/$1" ] || joint-qe prepare mlqe-pe --from "$clone" -o "data/$1" --lang "${@:2}"; }
ablate() { joint-qe ablate "$@" -o experiments/results; }

prepare ro-en ro-en
ablate data/ro-en --configs ablations/{no-features,bottleneck} ro-en ro-en-large

edits=(--set task.pooled_thresholds=true checkpoint.best_checkpoint_metric=hter_pearson)
for pair in en-de en-zh; do prepare $pair-v1 $pair --post-edits-from "$old_clone"; done
ablate data/en-de-v1 --configs base en-de en-de-aligned "${edits[@]}"
ablate data/en-zh-v1 --configs logged "${edits[@]}" model.word_features=true

one_epoch=(--set optimization.max_epoch=1 criterion.score_weight=1 checkpoint.save_interval_updates=1000)
prepare et-ne-si-ru et-en,ne-en,si-en,ru-en
ablate data/et-ne-si-ru --configs logged "${one_epoch[@]}"
for pair in si-en et-en ne-en ru-en; do
  prepare $pair $pair
  ablate data/$pair --configs logged "${one_epoch[@]}"
done

ablate data/ro-en --configs ablations/no-features ro-en --seeds 1 2 3
ablate data/ro-en --configs ablations/{no-features,wide-layer,word-features,with-logged,hidden-states,nmt-lora}

prepare all all
ablate data/all --configs logged "${one_epoch[@]}"
