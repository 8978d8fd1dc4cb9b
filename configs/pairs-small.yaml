# The pairs recipe on multilingual MiniLM, whose lower layers read each side alone.
defaults: [pairs, _self_]

model:
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  separator: thesis
  encoder_layers: 12
  apart_layers: 9
  encoder_lora_rank: 64
  encoder_lora_layers: 12

optimizer:
  encoder_lr: 2e-4  # at 8e-4, a long run overwrites what MiniLM knows, and ends worse than a short one

optimization:
  lr: [4e-4]

dataset:
  batch_size: 32

checkpoint:
  save_interval_updates: 250
