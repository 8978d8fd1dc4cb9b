# @package _global_
# The sentence vector is the MT's mean alone.
defaults: [/ablations/bottleneck, _self_]

model:
  pooling: mt
