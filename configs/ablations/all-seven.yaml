# @package _global_
# With d_lex_sim, which needs a translation for each pass.
defaults: [/ablations/bottleneck, _self_]

model:
  features: glass_box
