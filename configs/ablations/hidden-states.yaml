# @package _global_
# The decoder states' mean and variance across passes, beside the features.
# Use it when sentence scores matter most: see docs/results.md.
defaults: [/ablations/bottleneck, _self_]

model:
  hidden_states: true
