# The QE loss reaches LoRA adapters in the NMT model, and post-edits keep it a translator.
defaults: [ablations/nmt-lora, _self_]

model:
  lang: ro-en
