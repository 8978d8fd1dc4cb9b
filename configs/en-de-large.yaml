# One epoch of the logged-large recipe, with the forward view and the source tags of en-de-aligned.
defaults: [logged-large, _self_]

model:
  lang: en-de
  nmt: google-t5/t5-base
  passes: 0
  features: tp,softmax_ent,sent_std
  aligned_source: true

optimization:
  max_epoch: 1

checkpoint:
  save_interval_updates: 500  # as in the recorded run, whose settings `ablate` checks
