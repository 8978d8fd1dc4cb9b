# @package _global_
# The sentence vector is the first <s> alone.
defaults: [/ablations/bottleneck, _self_]

model:
  pooling: cls
