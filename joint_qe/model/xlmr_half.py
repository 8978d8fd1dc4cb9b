"""The part of the joint model that takes only tensors, so that it can be exported or compiled."""

from torch import Tensor, nn

from joint_qe.model.collator import EncoderInputs
from joint_qe.model.doubts import Doubts, side_states
from joint_qe.model.encoder import Encoder
from joint_qe.model.estimator import Estimator
from joint_qe.model.sides import Meeting
from joint_qe.model.statistics import Statistics
from joint_qe.options import VIEWS, EstimatorOptions

_STATE_DEVIATION = 0.5
_FEW_WRONG_SUBWORDS = 0.25
"""Under this many, the discount fades, so a flawless row keeps its quality."""


class XlmrHalf(nn.Module):
    """It shares the joint model's modules. It must not loop over rows, read a tensor's value, or pick a kernel."""

    def __init__(
        self,
        encoder: Encoder,
        meeting: Meeting | None,
        estimator: Estimator,
        statistics: Statistics,
        residual: nn.ModuleDict,
        doubts: Doubts | None,
        options: EstimatorOptions,
    ) -> None:
        super().__init__()
        self.encoder, self.estimator, self.statistics, self.residual = encoder, estimator, statistics, residual
        self.meeting, self.doubts, self.options = meeting, doubts, options

    def forward(self, text: EncoderInputs, features: Tensor, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """For each head, [rows] scores on its label's scale, or [rows, slots, classes - 1] log-odds.

        Args:
            features, inputs: As in `Evidence`. Its `surprises` are among the inputs, under their views' names.
        """
        return self.estimate(self.encode(text.ids), text, features, inputs)

    def encode(self, ids: Tensor) -> Tensor:
        if self.meeting is not None and self.options.apart_layers:
            return self.encoder.read_apart(ids, self.options.apart_layers, self.meeting, self.options.top_layers)
        return self.encoder(ids, self.options.top_layers)

    def estimate(
        self, states: Tensor, text: EncoderInputs, features: Tensor, inputs: dict[str, Tensor]
    ) -> dict[str, Tensor]:
        statistics, states = self.statistics, self.centred(states)
        scaled = {name: scaler(inputs[name]) for name, scaler in statistics.inputs.items()}
        outputs: dict[str, Tensor] = self.estimator(states, text, scaled)
        for head, curves in self.residual.items():
            scaler = statistics.label_scaler(head)
            scores = outputs[head] * scaler.deviation + scaler.mean
            if head == "quality" and "error" in outputs and self.options.error_discount:
                scores = scores * self._share_kept(states, text, self.options.error_discount)
            outputs[head] = curves(scores, features)
        if self.doubts is not None and (surprises := {view: inputs[view] for view in VIEWS if view in inputs}):
            return self.doubts(outputs, side_states(states, text), surprises)
        return outputs

    def _share_kept(self, states: Tensor, text: EncoderInputs, discount: float) -> Tensor:
        """The quality head hardly tells good rows apart, and the error head does. Only spans may teach the latter."""
        return (1 + self.estimator.wrong_subwords(states, text).detach() / _FEW_WRONG_SUBWORDS) ** -discount

    def centred(self, states: Tensor) -> Tensor:
        """XLM-R's states are mostly one constant vector. Left in, it keeps the tag heads at chance."""
        scaler = self.statistics.encoder
        centred = states - scaler.mean
        return centred if self.options.unscaled_states else centred * (_STATE_DEVIATION / scaler.deviation)
