# @package _global_
# Each word's NMT statistics feed the tag heads. Use it whenever word tags matter: see docs/results.md.
defaults: [/ablations/bottleneck, _self_]

model:
  word_features: true
