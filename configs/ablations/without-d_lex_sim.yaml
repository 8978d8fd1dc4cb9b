# @package _global_
# all-seven without d_lex_sim.
defaults: [/ablations/bottleneck, _self_]

model:
  features: tp,softmax_ent,sent_std,d_tp,d_var,d_combo
