# @package _global_
# all-seven without d_tp.
defaults: [/ablations/bottleneck, _self_]

model:
  features: tp,softmax_ent,sent_std,d_var,d_combo,d_lex_sim
