# @package _global_
# XLM-R trains alone, and the features join it in the refit.
defaults: [/ablations/bottleneck, _self_]

model:
  fusion: residual
