# The shipped models' recipe: one pass over the rows of `joint-qe prepare mix`. See docs/models.md.
defaults: [lora, _self_]

task:
  mix_lengths: true  # rows of one length tend to come from one corpus

model:
  heads: quality,error,omission
  pooling: cls,mt,max
  encoder_dropout: 0.0  # no row is seen twice, so there is nothing to overfit
  logged: true
  optional_views: true
  passes: 0
  default_precision: int8
  splits_long: true

criterion:
  score_weight: 2.0

optimization:
  lr: [4e-4]
  max_epoch: 1

checkpoint:
  save_interval_updates: 600
