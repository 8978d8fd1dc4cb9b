# @package _global_
# The decoder states' mean and variance across passes, beside the features.
defaults: [/ablations/bottleneck, _self_]

model:
  hidden_states: true
