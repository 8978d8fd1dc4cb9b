# @package _global_
# all-seven without sent_std.
defaults: [/ablations/bottleneck, _self_]

model:
  features: tp,softmax_ent,d_tp,d_var,d_combo,d_lex_sim
