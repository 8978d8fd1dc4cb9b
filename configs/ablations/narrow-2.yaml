# @package _global_
# A bottleneck 2 times narrower than its input.
defaults: [/ablations/bottleneck, _self_]

model:
  bottleneck_ratio: 2
