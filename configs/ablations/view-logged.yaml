# @package _global_
# The producing engine's own log-probabilities alone.
defaults: [/ablations/bottleneck, _self_]

model:
  logged: true
  reverse_nmt: null
