"""From XLM-R's states and the NMT evidence to the heads (Moura 2021, section 3.2)."""

from collections.abc import Mapping
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from joint_qe.errors import JointQeError
from joint_qe.heads import HEADS, HeadSpec, TagHead
from joint_qe.model.aligning import aligned_logits
from joint_qe.model.collator import EncoderInputs
from joint_qe.model.fusion import NARROWEST, fusion_of, relu_layer
from joint_qe.options import OPTIONAL_FEATURES, POOLS, EstimatorOptions, split_names

_STATES_WIDTH = 32
_ALIGNED_SHARE = 0.5
_VIEW_LIMIT = 3.0


def chosen_heads(options: EstimatorOptions) -> dict[str, HeadSpec]:
    names = split_names("heads", options.heads, HEADS)
    return {name: head for name, head in HEADS.items() if name in names}


def level_of(head: HeadSpec) -> str:
    return head.level if isinstance(head, TagHead) else "sentence"


def output_layer(head: HeadSpec, inputs: int) -> nn.Linear:
    """Its outputs begin close to the head's start."""
    outputs, start = (len(head.classes) - 1, head.start) if isinstance(head, TagHead) else (1, 0.0)
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=0.01)
    nn.init.constant_(layer.bias, start)
    return layer


def _head_layers(head: HeadSpec, width: int) -> nn.Sequential:
    """Three ReLU layers that halve in width, and the outputs."""
    widths = [2 * width if level_of(head) == "gap" else width, *(max(width // share, NARROWEST) for share in (2, 4, 8))]
    output = output_layer(head, widths[-1])
    return nn.Sequential(*(relu_layer(a, b) for a, b in pairwise(widths)), output)


def error_probability(logits: Tensor) -> Tensor:
    """[..., classes - 1] log-odds against the first class, to the [...] probability of any other."""
    return logits.float().logsumexp(-1).sigmoid()


def state_reducer(width: int | None) -> nn.Module | None:
    return nn.Linear(width, _STATES_WIDTH) if width else None


class Estimator(nn.Module):
    """
    Args:
        input_widths: The width of each of `Evidence.inputs` that it reads.
    """

    def __init__(self, options: EstimatorOptions, encoder_width: int, input_widths: Mapping[str, int]) -> None:
        super().__init__()
        self.pools, self.specs = split_names("pooling", options.pooling, POOLS), chosen_heads(options)
        self._evidence_dropout = options.evidence_dropout
        self._levels = {level_of(head) for head in self.specs.values()}
        self._aligns_source = options.aligned_source and {"mt", "src"} <= self.specs.keys()

        features = {}
        if "sentence" in self._levels:
            features["sentence"] = input_widths.get("features", 0) + len(OPTIONAL_FEATURES) * ("views" in input_widths)
            features["sentence"] += _STATES_WIDTH * ("states" in input_widths)
        for side, levels in {"mt": {"mt", "gap"}, "src": {"src"}}.items():
            if side in input_widths and levels & self._levels:
                features[side] = input_widths[side]
        if options.error_discount and "mt" in features:
            raise JointQeError("error_discount reads subwords, which have no word features; turn one of the two off")
        self._build(options, encoder_width, features, input_widths.get("states") if "sentence" in features else None)

    def _build(
        self, options: EstimatorOptions, encoder_width: int, features: dict[str, int], states: int | None
    ) -> None:
        """`features` counts the columns that join at each level, and `states` is the width of the NMT states."""
        width, fusion, ratio = options.estimator_width or encoder_width, fusion_of(options), options.bottleneck_ratio
        self.shared: nn.Module = nn.Sequential(relu_layer(encoder_width, width), nn.Dropout(options.head_dropout))
        self.bottlenecks = nn.ModuleDict()
        self.reduce_states = state_reducer(states)
        for level, columns in features.items():
            inputs = len(self.pools) * width if level == "sentence" else width
            self.bottlenecks[level] = fusion(inputs, columns, width, ratio)
        self.heads = nn.ModuleDict({name: _head_layers(head, width) for name, head in self.specs.items()})

    def forward(self, states: Tensor, text: EncoderInputs, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """Standardised [rows] scores, and for a tag head [rows, slots, classes - 1] log-odds against its first class.

        Args:
            states: [rows, positions, width], standardised.
            inputs: `Evidence.inputs`, standardised.
        """
        dtype = next(self.parameters(), states).dtype
        inputs = {name: values.to(dtype) for name, values in inputs.items()}
        vectors = self._vectors(self.shared(states.to(dtype)), text, inputs)
        outputs = {name: self.heads[name](vectors[level_of(head)]) for name, head in self.specs.items()}
        if self._aligns_source:
            src_states, mt_states = states_at(states, text.src_slots), states_at(states, text.mt_slots)
            carried = aligned_logits(src_states, mt_states, text.seen("mt"), outputs["mt"])
            outputs["src"] = outputs["src"] + _ALIGNED_SHARE * carried
        return {name: out if isinstance(self.specs[name], TagHead) else out[:, 0, 0] for name, out in outputs.items()}

    def wrong_subwords(self, states: Tensor, text: EncoderInputs) -> Tensor:
        """[rows]: how many the error head expects in the MT. A count of words would depend on who split them."""
        log_odds = self.heads["error"](self.shared(states.to(next(self.parameters()).dtype)))
        return (error_probability(log_odds) * _within(text.mt_range, states)).sum(1)

    def _vectors(self, states: Tensor, text: EncoderInputs, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """[rows, slots, width] for each level that has a head. The sentence has one slot."""
        vectors = {}
        if "sentence" in self._levels:
            features = [inputs["features"]] if "features" in inputs else []
            if "views" in inputs:
                features.append(self._merge_views(inputs["views"]))
            if self.reduce_states is not None:
                features.append(self.reduce_states(inputs["states"]))
            vectors["sentence"] = self.bottlenecks["sentence"](self._pool(states, text), *features).unsqueeze(1)
        if {"mt", "gap"} & self._levels:
            vectors["mt"] = self._words("mt", states_at(states, text.mt_slots), inputs)
        if "gap" in self._levels:
            # A gap is its two neighbours joined. Before the first word stands `<s>`.
            is_first = torch.arange(text.mt_slots.size(1), device=states.device).unsqueeze(1) == 0
            opening = F.pad(states[:, :1], (0, vectors["mt"].size(2) - states.size(2)))  # it has no features
            before = torch.where(is_first, opening, vectors["mt"].roll(1, 1))
            vectors["gap"] = torch.cat([before, vectors["mt"]], 2)
        if "src" in self._levels:
            vectors["src"] = self._words("src", states_at(states, text.src_slots), inputs)
        return vectors

    def _merge_views(self, columns: Tensor) -> Tensor:
        """The mean over the views that a row has. Standardised, a view that is absent is all 0."""
        views = columns.unflatten(1, (-1, len(OPTIONAL_FEATURES))).clamp(-_VIEW_LIMIT, _VIEW_LIMIT)
        merged = views.sum(1) / (views != 0).any(2).sum(1, keepdim=True).clamp(min=1)
        if self.training:
            return merged * (torch.rand_like(merged[:, :1]) >= self._evidence_dropout)
        return merged

    def _words(self, side: str, vectors: Tensor, inputs: Mapping[str, Tensor]) -> Tensor:
        return self.bottlenecks[side](vectors, inputs[side]) if side in self.bottlenecks else vectors

    def _pool(self, states: Tensor, text: EncoderInputs) -> Tensor:
        positions = torch.arange(states.size(1), device=states.device)
        masks = {"cls": (positions == 0).expand_as(text.ids)}
        masks |= {"mt": _within(text.mt_range, states), "src": _within(text.src_range, states)}
        pooled = []
        if means := [masks[pool] for pool in self.pools if pool != "max"]:
            members = torch.stack(means, 1)
            shares = members / members.sum(2, keepdim=True).clamp(min=1)
            pooled.append((shares.to(states) @ states).flatten(1))
        if "max" in self.pools:  # one wrong word is lost in a mean. Only values above 0 count, so 0 is a mask
            pooled.append((states * (masks["mt"] | masks["src"]).unsqueeze(2)).amax(1))
        return torch.cat(pooled, 1)


def _within(ends: Tensor, states: Tensor) -> Tensor:
    """[rows, positions]: which of the states are between each row's two ends."""
    positions = torch.arange(states.size(1), device=states.device)
    return (positions >= ends[:, :1]) & (positions < ends[:, 1:])


def states_at(states: Tensor, slots: Tensor) -> Tensor:
    """[rows, slots, width]. A slot that is unseen gets `<s>`, and its output is never used."""
    return states.gather(1, slots.clamp(min=0).unsqueeze(2).expand(-1, -1, states.size(2)))
