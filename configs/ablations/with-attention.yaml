# @package _global_
# The second paper's five features too.
defaults: [/ablations/bottleneck, _self_]

model:
  features: tp,softmax_ent,sent_std,d_tp,d_var,d_combo,attention
