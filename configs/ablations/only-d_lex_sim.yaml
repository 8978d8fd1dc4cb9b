# @package _global_
# d_lex_sim alone.
defaults: [/ablations/bottleneck, _self_]

model:
  features: d_lex_sim
