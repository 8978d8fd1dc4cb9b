# @package _global_
# The sentence vector is the first <s> and the source's mean.
defaults: [/ablations/bottleneck, _self_]

model:
  pooling: cls,src
