# The decoder states' mean and variance across passes, beside the crafted features.
# With model.features=none they take their place.
defaults:
  - ro-en
  - _self_

model:
  hidden_states: true
