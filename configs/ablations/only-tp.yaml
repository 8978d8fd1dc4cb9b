# @package _global_
# tp alone.
defaults: [/ablations/bottleneck, _self_]

model:
  features: tp
