"""The tracer for decoder-only language models, which run on stock transformers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from joint_qe.errors import JointQeError
from joint_qe.nmt import masks
from joint_qe.nmt.backends.loading import is_fairseq, load_pretrained, opening_pretrained
from joint_qe.nmt.backends.prompting import PromptedRow, PromptReader
from joint_qe.nmt.boosting import CANDIDATES, boosted_probabilities
from joint_qe.nmt.pair_tracer import PairTracer
from joint_qe.nmt.trace import Needs, Trace
from joint_qe.nmt.tracer import Runtime
from joint_qe.nmt.tracing import Pair, Settings, across_passes
from joint_qe.options import ViewOptions
from joint_qe.text.batching import under_budget

DEFAULT_RATE = 0.1
"""Most such models trained without dropout, and so have no rate of their own."""

_OWN_RATES = ("resid_pdrop", "hidden_dropout", "dropout")
_ATTENTION_BLOCKS = ("self_attn", "attn", "attention", "self_attention")
_BLOCKS = (*_ATTENTION_BLOCKS, "mlp", "feed_forward")


class DecoderOnly(PairTracer):
    """Dropout acts on the output of each attention and feed-forward block, before it joins the residual stream."""

    options_in_use = ("prompt",)

    def __init__(self, name: str, model: Any, tokenizer: Any, options: ViewOptions) -> None:
        config = model.config.get_text_config()
        super().__init__(name, options, config.num_hidden_layers, config.num_attention_heads)
        self.model, self._tokenizer, self._width = model.eval(), tokenizer, config.hidden_size
        self._positions = getattr(config, "max_position_embeddings", None) or 1 << 20
        self.reader = self._reader = PromptReader(name, tokenizer, self._positions, options)
        self._rate = next((rate for key in _OWN_RATES if (rate := getattr(config, key, 0))), DEFAULT_RATE)
        self._sites = [
            f"{layer_name}.{block}"
            for layer_name, layer in model.named_modules()
            for block, _ in layer.named_children()
            if layer_name.rpartition(".")[2].isdigit() and block in _BLOCKS
        ]
        if options.passes and not self._sites:
            raise JointQeError("its layers have no blocks that dropout can be added to; use --passes 0")
        if options.beam > 1:
            raise JointQeError("a decoder-only model translates greedily here; drop --beam")

    @classmethod
    def opens(cls, model: str) -> bool:
        if is_fairseq(model):
            return False
        from transformers import AutoConfig

        with opening_pretrained(model):
            classes = AutoConfig.from_pretrained(model).architectures or ()
        return any(name.endswith(("ForCausalLM", "LMHeadModel")) for name in classes)

    @classmethod
    def from_pretrained(cls, name: str, model: str, options: ViewOptions) -> Self:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        with opening_pretrained(model):
            # In fp32, a large model would need twice the memory before it is cast to the precision of the run.
            dtype = "auto" if options.nmt_mode == "frozen" else torch.float32
            tokenizer = AutoTokenizer.from_pretrained(model)
            return cls(name, load_pretrained(AutoModelForCausalLM, model, dtype=dtype), tokenizer, options)

    @classmethod
    def restore(cls, name: str, folder: Path, settings: dict[str, Any], options: ViewOptions) -> Self:
        from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
        from transformers.initialization import no_init_weights

        with no_init_weights():
            model = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(folder), dtype=torch.float32)
        return cls(name, model, AutoTokenizer.from_pretrained(folder), options)

    def save(self, folder: Path) -> dict[str, Any]:
        self.model.config.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
        return {}

    def prepare(self, runtime: Runtime) -> None:
        if runtime.precision == "int8":
            raise JointQeError(f"the {self.name} model is decoder-only, and cannot run in int8; use --precision auto")
        super().prepare(runtime)

    def train(self, mode: bool = True) -> Self:
        """The model's own dropout stays off, since its masks would depend on the batch."""
        self.training = mode
        return self

    @property
    def state_width(self) -> int:
        return self._width

    @property
    def lora_targets(self) -> list[str]:
        blocks = [site for site in self._sites if site.endswith(_ATTENTION_BLOCKS)]
        layers = ((site, *child) for site in blocks for child in self.model.get_submodule(site).named_children())
        return [f"{site}.{name}" for site, name, layer in layers if type(layer) is nn.Linear] or super().lora_targets

    def forward(self, rows: Sequence[PromptedRow], needs: Needs) -> list[Trace]:
        if needs.attention:
            self.model.set_attn_implementation("eager")  # the fused kernels do not give their weights
        return self.trace_rows(rows, needs, self._trace, self.model.config.to_diff_dict() | {"_name_or_path": ""})

    def _trace(self, pairs: list[Pair], needs: Needs, settings: Settings) -> list[Trace]:
        traces = [Trace() for _ in pairs]
        if needs.without_dropout(settings.passes):
            for group in under_budget([len(pair) for pair in pairs], self.runtime.token_budget):
                for index, trace in zip(group, self._plain([pairs[n] for n in group], needs, settings), strict=True):
                    traces[index] = trace
        for pair, trace in zip(pairs, traces, strict=True) if settings.passes else ():
            chunks = torch.tensor(settings.pass_numbers).split(max(self.runtime.token_budget // len(pair), 1))
            if needs.pass_logprobs or needs.states:
                logprobs, states = zip(*(self._passes(pair, chunk, needs, settings) for chunk in chunks), strict=True)
                trace.pass_logprobs = torch.cat(logprobs)
                trace.states = across_passes(torch.cat(states)) if needs.states else None
            if needs.samples:
                trace.samples = [text for chunk in chunks for text in self._sample(pair, chunk, settings)]
        return traces

    def _plain(self, pairs: list[Pair], needs: Needs, settings: Settings) -> Iterator[Trace]:
        """Padding follows the text, where causal attention cannot see it."""
        inputs = [pair.source + pair.target[:-1] for pair in pairs]
        longest, first = max(map(len, inputs)), min(len(pair.source) for pair in pairs) - 1
        ids = self._ids([row + (self._reader.end,) * (longest - len(row)) for row in inputs])
        wants_states = needs.states and not settings.passes
        output = self._run(ids, longest - first, output_attentions=needs.attention, output_hidden_states=wants_states)
        if needs.attention:
            chosen = [output.attentions[layer][:, list(settings.heads)].float().mean(1) for layer in settings.layers]
            attention = torch.stack(chosen).mean(0)

        for row, pair in enumerate(pairs):
            start, stop, target = len(pair.source) - 1, len(inputs[row]), self._ids(pair.target)
            distributions = output.logits[row, start - first : stop - first].float().log_softmax(1)
            trace = Trace(logprobs=(logprobs := distributions.gather(1, target.unsqueeze(1)).squeeze(1)))
            if needs.entropy:
                trace.entropy = -(distributions.exp() * distributions).sum(1)
            if needs.boosted:
                likeliest = distributions.topk(min(CANDIDATES, distributions.size(1)))
                trace.boosted = boosted_probabilities(likeliest.values, likeliest.indices, logprobs, target)
            if needs.attention:
                on_text = attention[row, start : stop - 1, slice(*pair.start)]
                trace.attention = on_text / on_text.sum(1, keepdim=True).clamp(min=1e-30)
            if wants_states:
                trace.states = across_passes(output.hidden_states[-1][row : row + 1, start:stop].float())
            yield trace

    def _passes(self, pair: Pair, passes: Tensor, needs: Needs, settings: Settings) -> tuple[Tensor, Any]:
        """[passes, tokens] log-probabilities, and on request the [passes, tokens, width] states."""
        ids, count = self._ids([pair.source + pair.target[:-1]] * len(passes)), len(pair.target)
        with self._dropout(settings, passes, torch.arange(ids.size(1))):
            output = self._run(ids, count, output_hidden_states=needs.states)
        target = self._ids([pair.target] * len(passes)).unsqueeze(2)
        logprobs = output.logits.float().log_softmax(2).gather(2, target).squeeze(2)
        return logprobs, output.hidden_states[-1][:, -count:].float() if needs.states else None

    @torch.no_grad()
    def _sample(self, pair: Pair, passes: Tensor, settings: Settings) -> list[str]:
        """A greedy translation for each pass."""
        (ratio, extra), end = settings.longest, self._reader.end
        limit = min(ratio * (pair.start[1] - pair.start[0]) + extra, self._positions - len(pair.source))
        ids, position, cache = self._ids([pair.source] * len(passes)), 0, None
        outputs = ids[:, :0]
        while outputs.size(1) < limit and not (outputs == end).any(1).all():
            with self._dropout(settings, passes, position + torch.arange(ids.size(1))):
                step = self.model(input_ids=ids, past_key_values=cache, use_cache=True, logits_to_keep=1)
            position, cache, ids = position + ids.size(1), step.past_key_values, step.logits.argmax(2)
            outputs = torch.cat([outputs, ids], 1)
        answers = [row[: [*row, end].index(end)] for row in outputs.tolist()]
        return [self._tokenizer.decode(answer, skip_special_tokens=True).strip() for answer in answers]

    def _run(self, ids: Tensor, last: int, **outputs: bool) -> Any:
        """The output, with logits for only the `last` positions."""
        return self.model(input_ids=ids, use_cache=False, logits_to_keep=last, **outputs)

    def _ids(self, rows: Sequence[Any]) -> Tensor:
        return torch.tensor(rows, device=self.model.device)

    @contextmanager
    def _dropout(self, settings: Settings, passes: Tensor, positions: Tensor) -> Iterator[None]:
        keys = masks.token_keys(settings.seed, settings.update, passes.unsqueeze(1), positions.expand(len(passes), -1))
        keys, rate = keys.to(self.model.device), self._rate if settings.rate is None else settings.rate

        def drop(site: str, block: nn.Module, inputs: Any, output: Any) -> Any:
            states = output[0] if isinstance(output, tuple) else output
            states = states * masks.draw(keys, site, rate, states.size(-1), states.dtype).view(states.shape)
            return (states, *output[1:]) if isinstance(output, tuple) else states

        hooks = [self.model.get_submodule(site).register_forward_hook(partial(drop, site)) for site in self._sites]
        try:
            yield
        finally:
            for hook in hooks:
                hook.remove()
