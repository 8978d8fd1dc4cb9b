"""Multilingual MiniLM: a BERT body, whose position numbers start at 0, with XLM-R's tokeniser."""

from typing import Any

from joint_qe.model.encoders.family import Family


class MiniLm(Family):
    title = "multilingual MiniLM"

    def __init__(self, transformer: Any, tokenizer: Any) -> None:
        super().__init__(transformer, tokenizer)
        # Its config has BERT's pad id, which is `<s>` here. That token's embedding would never train.
        transformer.get_input_embeddings().padding_idx = self.pad_id

    @classmethod
    def opens(cls, config: Any, tokenizer: Any) -> bool:
        controls = (tokenizer.cls_token, tokenizer.pad_token, tokenizer.sep_token)
        return config.model_type == "bert" and controls == ("<s>", "<pad>", "</s>")
