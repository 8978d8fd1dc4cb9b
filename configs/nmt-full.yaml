# The whole NMT model trains with the estimator.
defaults:
  - nmt-lora
  - _self_

model:
  nmt_mode: full

optimizer:
  nmt_lr: 1e-5
