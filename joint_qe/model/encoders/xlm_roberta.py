"""XLM-R (Conneau et al. 2020), and the models that were trained on from it."""

from typing import Any

from joint_qe.model.encoders.family import Family, LayerPaths


class XlmRoberta(Family):
    title = "XLM-R"

    @classmethod
    def opens(cls, config: Any, tokenizer: Any) -> bool:
        return config.model_type == "xlm-roberta"

    @property
    def first_position(self) -> int:
        return self.transformer.config.pad_token_id + 1


class XlmRobertaXl(XlmRoberta):
    """XL and XXL put each norm before its block."""

    title = "XLM-R XL"
    paths = LayerPaths(norms=None)

    @classmethod
    def opens(cls, config: Any, tokenizer: Any) -> bool:
        return config.model_type == "xlm-roberta-xl"
