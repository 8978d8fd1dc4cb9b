# @package _global_
# sent_std alone.
defaults: [/ablations/bottleneck, _self_]

model:
  features: sent_std
