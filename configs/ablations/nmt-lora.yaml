# @package _global_
# LoRA adapters in the NMT model train too.
defaults: [/ablations/bottleneck, _self_]

model:
  nmt_mode: lora

task:
  scaler_rows: 512  # the scaler follows the drift from there

criterion:
  translation_weight: 0.5

optimizer:
  nmt_lr: 2e-4
