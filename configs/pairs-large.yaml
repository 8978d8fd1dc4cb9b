# One stage of that recipe on XLM-R large. Its rate stays level, so that another stage can follow.
defaults: [pairs, _self_]

model:
  encoder: FacebookAI/xlm-roberta-large
  encoder_layers: 18
  encoder_lora_layers: 12
  framed_up_to: 16

optimizer:
  encoder_lr: 3e-4

optimization:
  lr: [3e-4]

lr_scheduler:
  end_learning_rate: 3e-4

checkpoint:
  save_interval_updates: 400
