# @package _global_
# d_var alone.
defaults: [/ablations/bottleneck, _self_]

model:
  features: d_var
