# @package _global_
# all-seven without tp.
defaults: [/ablations/bottleneck, _self_]

model:
  features: softmax_ent,sent_std,d_tp,d_var,d_combo,d_lex_sim
