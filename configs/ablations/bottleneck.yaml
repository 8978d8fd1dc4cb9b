# @package _global_
# What the others here differ from: Moura's (2021) bottleneck, on a frozen reverse view.
# It is the recommended fusion, since no other is clearly better: see docs/results.md.
defaults: [/base, _self_]

model:
  reverse_nmt: google-t5/t5-small
  passes: 4
  features: tp,softmax_ent,sent_std,d_tp,d_var,d_combo
