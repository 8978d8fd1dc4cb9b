# The papers' exact glass-box settings: all seven features, 30 passes, beam-5 translations, and fp32.
# Give the engine that made the translations as model.nmt.
defaults:
  - base
  - _self_

model:
  nmt: ???
  features: glass_box
  passes: 30
  beam: 5

task:
  precision: fp32
