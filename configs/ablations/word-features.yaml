# @package _global_
# Each word's NMT statistics feed the tag heads.
defaults: [/ablations/bottleneck, _self_]

model:
  word_features: true
