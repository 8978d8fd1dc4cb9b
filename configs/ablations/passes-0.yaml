# @package _global_
# No dropout passes, and so no d_* features.
defaults: [/ablations/bottleneck, _self_]

model:
  passes: 0
