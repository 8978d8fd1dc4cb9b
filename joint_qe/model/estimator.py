"""From XLM-R's states and the NMT evidence to the five heads (Moura 2021, section 3.2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import torch
from torch import Tensor, nn

from joint_qe.model.aligning import aligned_logits
from joint_qe.model.encoder import UNSEEN, Layout
from joint_qe.nmt.products import Linear
from joint_qe.options import POOLS, EstimatorOptions, split_names
from joint_qe.records import HEADS, SENTENCE_HEADS

_STATES_WIDTH = 32
_NARROWEST = 8
_ALIGNED_SHARE = 0.5
# The mean score, and the log-odds of BAD that post-edited data tends to have.
_STARTS = {"da": 0.0, "hter": 0.0, "mt": -1.0, "gap": -3.0, "src": -1.0}


@dataclass
class TagLogits:
    """A tag head's output, with the rows' items end to end. `seen` is false where there is no verdict."""

    logits: Tensor
    seen: Tensor
    counts: list[int]


def _relu_layer(inputs: int, outputs: int) -> nn.Sequential:
    linear = Linear(inputs, outputs)
    # The default scale would shrink the signal to nothing over six ReLU layers.
    nn.init.kaiming_normal_(linear.weight, nonlinearity="relu")
    nn.init.zeros_(linear.bias)
    return nn.Sequential(linear, nn.ReLU())


def _head(inputs: int, width: int, start: float) -> nn.Sequential:
    """Three ReLU layers that halve in width, and one output, which begins close to `start`."""
    widths = [inputs, *(max(width // share, _NARROWEST) for share in (2, 4, 8))]
    output = Linear(widths[-1], 1)
    nn.init.normal_(output.weight, std=0.01)
    nn.init.constant_(output.bias, start)
    return nn.Sequential(*(_relu_layer(a, b) for a, b in pairwise(widths)), output, nn.Flatten(0))


class Bottleneck(nn.Module):
    """Reduce, append the features, expand. In a narrow layer a few features are not drowned out."""

    def __init__(self, inputs: int, features: int, outputs: int, ratio: float) -> None:
        super().__init__()
        narrow = max(round(inputs / ratio), _NARROWEST)
        self.reduce = _relu_layer(inputs, narrow)
        self.expand = _relu_layer(narrow + features, outputs)

    def forward(self, vectors: Tensor, *features: Tensor) -> Tensor:
        return self.expand(torch.cat([self.reduce(vectors), *features], -1))


class Estimator(nn.Module):
    """
    Args:
        evidence_widths: The width of each of `Evidence.inputs`, with 0 for those that are absent.
    """

    def __init__(self, options: EstimatorOptions, width: int, evidence_widths: Mapping[str, int]) -> None:
        super().__init__()
        self.pools = split_names("pooling", options.pooling, POOLS)
        chosen = split_names("heads", options.heads, HEADS)
        self.head_names = [head for head in HEADS if head in chosen]
        self._aligns_source = options.aligned_source and "mt" in chosen
        ratio = options.bottleneck_ratio

        self.shared = nn.Sequential(_relu_layer(width, width), nn.Dropout(options.head_dropout))
        self.bottlenecks = nn.ModuleDict()
        self.reduce_states: nn.Module | None = None
        if set(chosen) & set(SENTENCE_HEADS):
            features = evidence_widths["features"]
            if evidence_widths["states"]:
                self.reduce_states = Linear(evidence_widths["states"], _STATES_WIDTH)
                features += _STATES_WIDTH
            self.bottlenecks["sentence"] = Bottleneck(len(self.pools) * width, features, width, ratio)
        for side, users in {"mt": {"mt", "gap"}, "src": {"src"}}.items():
            if evidence_widths[side] and users & set(chosen):
                self.bottlenecks[side] = Bottleneck(width, evidence_widths[side], width, ratio)
        self.heads = nn.ModuleDict(
            {head: _head(2 * width if head == "gap" else width, width, _STARTS[head]) for head in self.head_names}
        )

    def forward(
        self, states: Tensor, layouts: Sequence[Layout], inputs: Mapping[str, Tensor]
    ) -> tuple[dict[str, Tensor], dict[str, TagLogits]]:
        """Standardised [rows] scores for the sentence heads, and logits for the tag heads.

        Args:
            states: [rows, positions, width].
            inputs: `Evidence.inputs`, standardised.
        """
        dtype = next(self.parameters()).dtype
        encoded, states = states, self.shared(states.to(dtype))
        inputs = {name: values.to(dtype) for name, values in inputs.items()}
        scores, tags = {}, {}

        if "sentence" in self.bottlenecks:
            features = [inputs["features"]] if "features" in inputs else []
            if self.reduce_states is not None:
                features.append(self.reduce_states(inputs["states"]))
            sentence = self.bottlenecks["sentence"](self._pool(states, layouts), *features)
            scores = {head: self.heads[head](sentence) for head in SENTENCE_HEADS if head in self.heads}

        if "mt" in self.heads or "gap" in self.heads:
            places = [[*layout.mt_words, layout.mt_end] for layout in layouts]
            vectors, seen, is_word = self._words(states, places, "mt", inputs)
            if "mt" in self.heads:
                counts = [len(layout.mt_words) for layout in layouts]
                tags["mt"] = TagLogits(self.heads["mt"](vectors[is_word]), seen[is_word], counts)
            if "gap" in self.heads:
                tags["gap"] = self._gaps(states[:, 0], vectors, seen, [len(row) for row in places])
        if "src" in self.heads:
            places = [[*layout.src_words, UNSEEN] for layout in layouts]
            vectors, seen, is_word = self._words(states, places, "src", inputs)
            counts = [len(layout.src_words) for layout in layouts]
            logits = self.heads["src"](vectors[is_word])
            if self._aligns_source:
                logits = logits + _ALIGNED_SHARE * aligned_logits(encoded, layouts, tags["mt"].logits)
            tags["src"] = TagLogits(logits, seen[is_word], counts)
        return scores, tags

    def _pool(self, states: Tensor, layouts: Sequence[Layout]) -> Tensor:
        shares = torch.zeros(len(layouts), len(self.pools), states.size(1))
        for row, layout in enumerate(layouts):
            for index, pool in enumerate(self.pools):
                span = range(1) if pool == "cls" else getattr(layout, pool)
                shares[row, index, span.start : span.stop] = 1 / max(len(span), 1)
        return (shares.to(states) @ states).flatten(1)

    def _words(
        self, states: Tensor, places: list[list[int]], side: str, inputs: Mapping[str, Tensor]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """A vector for each row's words and its end, whether each was seen, and whether it is a word."""
        items = [(row, at, n < len(each)) for row, each in enumerate(places) for n, at in enumerate(each, 1)]
        rows, positions, is_word = torch.tensor(items, device=states.device).unbind(1)
        vectors = states[rows, positions]
        if side in self.bottlenecks:
            vectors = self.bottlenecks[side](vectors, inputs[side])
        return vectors, positions != UNSEEN, is_word.bool()

    def _gaps(self, openings: Tensor, vectors: Tensor, seen: Tensor, counts: list[int]) -> TagLogits:
        """A gap is its two neighbours joined. Before a row's first word stands its `<s>`."""
        firsts = torch.tensor([0, *accumulate(counts[:-1])], device=vectors.device)
        before = vectors.roll(1, 0).index_copy(0, firsts, openings)
        both_seen = seen & seen.roll(1, 0).index_fill(0, firsts, True)
        return TagLogits(self.heads["gap"](torch.cat([before, vectors], 1)), both_seen, counts)
