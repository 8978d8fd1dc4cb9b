# The logged recipe with XLM-R large, which trains through LoRA adapters on its top twelve layers.
defaults: [lora, _self_]

model:
  encoder: FacebookAI/xlm-roberta-large
  encoder_lora_layers: 12
  logged: true
  word_features: true

criterion:
  score_weight: 1.0

checkpoint:
  save_interval_updates: 0  # at each epoch's end alone
