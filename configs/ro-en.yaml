# Romanian to English on two cores, with a frozen NMT model. With no logged view, it scores any engine's output.
# The features join in the refit, so no training row is traced. It is as accurate here as the bottleneck, which is
# the recommended default: see docs/results.md.
# MLQE-PE's ro-en training rows have a mean HTER of .35, and its dev rows .20. So without a refit HTER comes out about
# .11 too high on dev, and p_bad is high either way. Calibrate before you read either as an amount.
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
