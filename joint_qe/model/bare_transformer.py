"""An encoder's weights in BERT's layout, for the int8 runner, which has layers of its own.

transformers' own model classes take seconds to import, which is most of the time that a short job takes.
"""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from joint_qe.model.encoders.family import LayerPaths

_FILE = "model.safetensors"
_FIRST_WEIGHT = "embeddings.word_embeddings.weight"


class _Embeddings(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()

        def table(rows: int) -> nn.Embedding:
            return nn.Embedding.from_pretrained(torch.empty(rows, config.hidden_size))

        self.word_embeddings, self.token_type_embeddings = table(config.vocab_size), table(config.type_vocab_size)
        self.position_embeddings = table(config.max_position_embeddings)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)

    def forward(self, input_ids: Tensor, position_ids: Tensor) -> Tensor:
        typed = self.word_embeddings(input_ids) + self.token_type_embeddings.weight[0]
        return self.LayerNorm(typed + self.position_embeddings(position_ids))


def _layer(config: Any) -> nn.Module:
    paths, width, inner = LayerPaths(), config.hidden_size, config.intermediate_size
    parts: dict[str, nn.Module] = {path: nn.Linear(width, width) for path in (paths.query, paths.key, paths.value)}
    parts |= {paths.mix: nn.Linear(width, width), paths.activation: nn.GELU()}
    parts |= {paths.widen: nn.Linear(width, inner), paths.narrow: nn.Linear(inner, width)}
    parts |= {path: nn.LayerNorm(width, config.layer_norm_eps) for path in paths.norms or ()}
    layer = nn.Module()
    for path, part in parts.items():
        *parents, name = path.split(".")
        holder = layer
        for parent in parents:
            if not hasattr(holder, parent):
                holder.add_module(parent, nn.Module())
            holder = holder.get_submodule(parent)
        holder.add_module(name, part)
    return layer


class BareTransformer(nn.Module):
    """Its weights have the stock model's names. Only its embeddings can run."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config, self.embeddings = config, _Embeddings(config)
        self.encoder = nn.ModuleDict({"layer": nn.ModuleList(_layer(config) for _ in range(config.num_hidden_layers))})

    @classmethod
    def read(cls, folder: Path, config: Any) -> "BareTransformer | None":
        """None if only transformers can open the folder. The file is mapped, so unused rows cost no memory."""
        if config.hidden_act != "gelu" or not (folder / _FILE).is_file():
            return None
        with torch.device("meta"):
            bare = cls(config)
        weights = safetensors.torch.load_file(folder / _FILE)
        # A masked language model keeps its encoder under a name such as `roberta`.
        prefix = next((name.removesuffix(_FIRST_WEIGHT) for name in weights if name.endswith(_FIRST_WEIGHT)), "")
        if any(prefix + name not in weights for name in bare.state_dict()):
            return None
        bare.load_state_dict({name: weights[prefix + name].float() for name in bare.state_dict()}, assign=True)
        return bare.eval()

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embeddings.word_embeddings
