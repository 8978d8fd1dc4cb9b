#!/usr/bin/env bash
# The MLQE-PE experiments. One that has a result.json in experiments/results/ is skipped: remove that to train it again.
# usage: experiments/run_experiments.sh mlqe-pe mlqe-pe-v1.0.0   (clones of sheffieldnlp/mlqe-pe, the second at that tag)
# The -v1 folders have that tag's labels, which WMT20 used. On two cores, a one-seed run trains in 24 to 72 minutes.
# The recorded one-seed runs on XLM-R base were in bf16, but for ro-en's bottleneck, which was in fp32.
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
ablate data/en-de-v1 --configs en-de-large "${edits[@]}" task.precision=int8
ablate data/en-zh-v1 --configs logged-large "${edits[@]}" task.precision=int8

one_epoch=(--set optimization.max_epoch=1 criterion.score_weight=1 checkpoint.save_interval_updates=1000)
prepare et-ne-si-ru et-en,ne-en,si-en,ru-en
ablate data/et-ne-si-ru --configs logged "${one_epoch[@]}"

# The comparisons over several seeds, which train adapters on XLM-R's top four layers.
adapters=(-o experiments/results/one-epoch --drop-models --set optimization.max_epoch=1 criterion.score_weight=1
  model.encoder_lora_rank=16 model.encoder_lora_layers=4 model.top_layers=4 model.estimator_width=768
  model.encoder_dropout=0 optimizer.encoder_lr=4e-4 optimizer.layer_decay=1 model.logged=true)
forward=(model.nmt=google-t5/t5-small model.reverse_nmt=null)
three_seeds() { python experiments/ablate_adapters.py "$@" task.precision=int8 --seeds 1 2 3; }
three_seeds data/ro-en --configs ablations/{bottleneck,wide-layer,late-features} "${adapters[@]}"
three_seeds data/en-de-v1 --configs ablations/{bottleneck,wide-layer,late-features,word-features,hidden-states} \
  "${adapters[@]}" "${forward[@]}"
# An NMT model cannot train in int8.
joint-qe ablate data/en-de-v1 --configs ablations/nmt-lora "${adapters[@]}" "${forward[@]}"
