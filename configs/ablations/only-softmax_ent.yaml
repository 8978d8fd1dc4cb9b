# @package _global_
# softmax_ent alone.
defaults: [/ablations/bottleneck, _self_]

model:
  features: softmax_ent
