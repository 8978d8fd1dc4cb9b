# @package _global_
# The features join a wide layer, with no bottleneck.
defaults: [/ablations/bottleneck, _self_]

model:
  bottleneck_ratio: 1
