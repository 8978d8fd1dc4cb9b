# @package _global_
# The whole NMT model trains too.
defaults: [/ablations/nmt-lora, _self_]

model:
  nmt_mode: full

optimizer:
  nmt_lr: 1e-5
