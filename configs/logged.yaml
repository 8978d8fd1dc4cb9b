# For a pair that no NMT model at hand covers: the producing engine's own log-probabilities.
defaults: [base, _self_]

model:
  logged: true
