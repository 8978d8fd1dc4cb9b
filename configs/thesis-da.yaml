# Moura's (2021) glass-box model for direct assessment: XLM-R large's last layer, and one head.
# He gives no learning rates, so these are ours.
defaults: [paper, _self_]

model:
  encoder: FacebookAI/xlm-roberta-large
  top_layers: 1
  heads: da

optimizer:
  encoder_lr: 1.5e-5
