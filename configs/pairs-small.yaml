# The pairs recipe on multilingual MiniLM, whose lower layers read each side alone.
defaults: [pairs, _self_]

model:
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  separator: thesis
  encoder_layers: 12
  apart_layers: 9
  encoder_lora_rank: 64
  encoder_lora_layers: 6

optimizer:
  encoder_lr: 6e-4

optimization:
  lr: [6e-4]

checkpoint:
  save_interval_updates: 500
