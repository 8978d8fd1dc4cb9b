# @package _global_
# Hidden states in place of the features.
defaults: [/ablations/hidden-states, _self_]

model:
  features: none
