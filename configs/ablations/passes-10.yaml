# @package _global_
# 10 dropout passes.
defaults: [/ablations/bottleneck, _self_]

model:
  passes: 10
