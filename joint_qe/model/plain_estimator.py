"""An estimator with one hidden layer for each head, and the table of estimators."""

import torch
from torch import Tensor, nn

from joint_qe.heads import HeadSpec
from joint_qe.model.estimator import Estimator, level_of, output_layer, state_reducer
from joint_qe.options import EstimatorOptions


class _Joined(nn.Module):
    def forward(self, *parts: Tensor) -> Tensor:
        return torch.cat(parts, -1)


class PlainEstimator(Estimator):
    """Each head reads XLM-R's own states, with any features beside them, through one tanh layer."""

    def _build(
        self, options: EstimatorOptions, encoder_width: int, features: dict[str, int], states: int | None
    ) -> None:
        self.shared = nn.Dropout(options.head_dropout)
        self.bottlenecks = nn.ModuleDict({level: _Joined() for level in features})
        self.reduce_states = state_reducer(states)
        widths = {"sentence": len(self.pools) * encoder_width, "mt": encoder_width, "src": encoder_width}
        widths = {level: width + features.get(level, 0) for level, width in widths.items()}
        widths["gap"] = 2 * widths["mt"]
        hidden = options.estimator_width or encoder_width
        self.heads = nn.ModuleDict(
            {name: _head_layers(head, widths[level_of(head)], hidden) for name, head in self.specs.items()}
        )


def _head_layers(head: HeadSpec, inputs: int, hidden: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.Tanh(), output_layer(head, hidden))


ESTIMATORS: dict[str, type[Estimator]] = {"layered": Estimator, "plain": PlainEstimator}
