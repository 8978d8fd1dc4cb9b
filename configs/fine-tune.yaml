# A saved model learns from your own labels. Give its folder as model.init_model.
defaults:
  - base
  - _self_

model:
  init_model: ???

optimization:
  lr: [1e-4]
  max_epoch: 3

optimizer:
  encoder_lr: 1.5e-5
