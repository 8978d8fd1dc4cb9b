# The decoder states' mean and variance across passes, beside the crafted features.
# With model.features=none they take their place.
defaults: [ablations/hidden-states, _self_]

model:
  lang: ro-en
