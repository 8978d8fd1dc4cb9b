# XLM-R trains through LoRA adapters, so the model's folder is small: it refers to XLM-R, and does not hold it.
defaults: [base, _self_]

model:
  encoder_lora_rank: 16
  encoder_lora_layers: 8

optimizer:
  encoder_lr: 4e-4
  layer_decay: 1.0
