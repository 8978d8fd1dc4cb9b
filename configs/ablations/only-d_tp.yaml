# @package _global_
# d_tp alone.
defaults: [/ablations/bottleneck, _self_]

model:
  features: d_tp
