# @package _global_
# The forward view alone. t5-small covers English into German, French and Romanian.
defaults: [/ablations/bottleneck, _self_]

model:
  nmt: google-t5/t5-small
  reverse_nmt: null
