# Each word's NMT statistics feed the tag heads. The reverse view speaks for source words;
# set model.nmt or model.logged to have them for MT words and gaps too.
defaults: [ablations/word-features, _self_]

model:
  lang: ro-en
