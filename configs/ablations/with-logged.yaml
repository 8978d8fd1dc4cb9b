# @package _global_
# The producing engine's own log-probabilities too.
defaults: [/ablations/bottleneck, _self_]

model:
  logged: true
