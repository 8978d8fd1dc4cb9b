# @package _global_
# 30 dropout passes.
defaults: [/ablations/bottleneck, _self_]

model:
  passes: 30
