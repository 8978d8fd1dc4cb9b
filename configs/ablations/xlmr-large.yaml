# @package _global_
# XLM-R large, at a lower rate.
defaults: [/ablations/bottleneck, _self_]

model:
  encoder: FacebookAI/xlm-roberta-large

optimizer:
  encoder_lr: 1.5e-5
