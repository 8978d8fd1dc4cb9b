# @package _global_
# XLM-R alone.
defaults: [/ablations/bottleneck, _self_]

model:
  features: none
