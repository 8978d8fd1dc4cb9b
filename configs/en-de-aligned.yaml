# The en-de config, with better source tags: each builds on the verdicts of the MT words aligned to it.
defaults: [en-de, _self_]

model:
  aligned_source: true
