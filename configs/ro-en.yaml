# Romanian to English on two cores, with a frozen NMT model. With no logged view, it scores any engine's output.
# The features join in the refit, so no training row is traced. It is as accurate here as the bottleneck, which is
# the recommended default: see docs/results.md.
defaults:
  - base
  - _self_

model:
  lang: ro-en
  reverse_nmt: google-t5/t5-small
  passes: 4
  features: tp,softmax_ent,sent_std,d_tp,d_var,d_combo
  fusion: residual

criterion:
  score_weight: 1.0
