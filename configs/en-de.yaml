# MLQE-PE's English to German: t5-base as a forward view and the engine's own log-probabilities, for words too.
# One pass of t5-base costs about as much as five of t5-small.
defaults: [logged, _self_]

model:
  lang: en-de
  nmt: google-t5/t5-base
  passes: 0
  word_features: true
  features: tp,softmax_ent,sent_std
