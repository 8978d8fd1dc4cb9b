# The recipe of the shipped large model. It trains on a CPU. See docs/models.md.
defaults: [multilingual, _self_]

task:
  precision: int8

model:
  encoder: FacebookAI/xlm-roberta-large
  encoder_lora_layers: 12

optimization:
  max_update: 1200

checkpoint:
  save_interval_updates: 200
