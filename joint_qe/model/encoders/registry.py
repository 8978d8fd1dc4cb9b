"""The table of encoder families."""

from typing import Any

from joint_qe.errors import JointQeError
from joint_qe.model.encoders import minilm, xlm_roberta
from joint_qe.model.encoders.family import Family

# The first that opens a model runs it. A model's folder keeps the name.
FAMILIES: dict[str, type[Family]] = {
    "xlm_roberta": xlm_roberta.XlmRoberta,
    "xlm_roberta_xl": xlm_roberta.XlmRobertaXl,
    "minilm": minilm.MiniLm,
}


def family_of(config: Any, tokenizer: Any) -> type[Family]:
    for family in FAMILIES.values():
        if family.opens(config, tokenizer):
            return family
    titles = ", ".join(family.title for family in FAMILIES.values())
    raise JointQeError(f"it is a {config.model_type} model of no known family; the encoder must be one of {titles}")


def family_name(family: Family) -> str:
    return next(name for name, kind in FAMILIES.items() if type(family) is kind)
