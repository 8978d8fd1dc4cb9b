# @package _global_
# all-seven without softmax_ent.
defaults: [/ablations/bottleneck, _self_]

model:
  features: tp,sent_std,d_tp,d_var,d_combo,d_lex_sim
