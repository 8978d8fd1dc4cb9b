# Moura's (2021) glass-box model for post-editing: HTER and the three kinds of tag together.
defaults: [thesis-da, _self_]

model:
  heads: hter,mt,gap,src
