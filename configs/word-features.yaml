# Each word's NMT statistics feed the tag heads. The reverse view speaks for source words;
# set model.nmt or model.logged to have them for MT words and gaps too.
defaults:
  - ablations/bottleneck
  - _self_

model:
  lang: ro-en
  word_features: true
