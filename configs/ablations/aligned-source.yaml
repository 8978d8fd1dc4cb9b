# @package _global_
# A source word's verdict builds on those of the MT words aligned to it.
defaults: [/ablations/bottleneck, _self_]

model:
  aligned_source: true
