# MLQE-PE's English to German: t5-small as a forward view and the engine's own log-probabilities, for words too.
defaults: [logged, _self_]

model:
  lang: en-de
  nmt: google-t5/t5-small
  passes: 4
  features: tp,softmax_ent,sent_std,d_tp,d_var,d_combo
  word_features: true
