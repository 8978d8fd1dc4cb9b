# The QE loss reaches LoRA adapters in the NMT model, and post-edits keep it a translator.
defaults:
  - ablations/bottleneck
  - _self_

model:
  lang: ro-en
  nmt_mode: lora

task:
  scaler_rows: 512  # the scaler follows the drift from there

criterion:
  translation_weight: 0.5

optimizer:
  nmt_lr: 2e-4
