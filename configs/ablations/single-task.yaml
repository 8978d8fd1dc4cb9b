# @package _global_
# The DA head alone.
defaults: [/ablations/bottleneck, _self_]

model:
  heads: da
