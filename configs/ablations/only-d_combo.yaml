# @package _global_
# d_combo alone.
defaults: [/ablations/bottleneck, _self_]

model:
  features: d_combo
