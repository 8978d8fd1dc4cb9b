# The recipe for a mix with minimal pairs, from `joint-qe prepare mix --groups`. docs/training.md has the runs behind it.
defaults: [multilingual, _self_]

task:
  precision: int8
  groups: true

model:
  separator: pretrained
  unscaled_states: true
  encoder_layers: 9
  encoder_lora_layers: 6
  top_layers: 1
  estimator: plain
  pooling: cls,mt,src,max
  head_dropout: 0.0

criterion:
  ranking_weight: 1.0

dataset:
  disable_validation: true  # a few hundred rows cannot choose among checkpoints, so the last one is kept

checkpoint:
  save_interval_updates: 200
