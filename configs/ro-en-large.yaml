# The ro-en recipe with XLM-R large, at a lower rate. Its one epoch beats two of XLM-R base: see docs/results.md.
# It trains in about 9 GB of memory.
defaults: [ro-en, _self_]

model:
  encoder: FacebookAI/xlm-roberta-large

optimization:
  max_epoch: 1

optimizer:
  encoder_lr: 2e-5
