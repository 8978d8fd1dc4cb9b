"""The stock libraries' own tokenisers and models, run one sentence at a time: the reference for our backends."""

import argparse
from contextlib import contextmanager
from unittest.mock import patch

import torch
import transformers as tf

import tiny

_LANGUAGE_CODES = {
    "m2m100": ("en", "de"),
    "nllb": ("eng_Latn", "deu_Latn"),
    "mbart25": ("en_XX", "de_DE"),
    "mbart50": ("en_XX", "de_DE"),
}
_PREFIXES = {"marian": ">>deu<<", "t5": "translate English to German: ", "flan": "translate English to German: "}


class Stock:
    """English to German. `encode` gives the source, the forced start, and the scored target."""

    def site_names(self):
        """Our names for the stock model's dropout calls, in the order in which it makes them."""
        names = []
        for stack, blocks in (("encoder", ["self"]), ("decoder", ["self", "cross"])):
            names.append(f"{stack}.embedding")
            for layer in range(self.layers):
                names += [f"{stack}.{layer}.{block}.{part}" for block in blocks for part in ("weights", "output")]
                names += [f"{stack}.{layer}.ffn.inner", f"{stack}.{layer}.ffn.output"]
            names += [f"{stack}.final"] * (self.family in ("t5", "flan"))
        return names

    @torch.no_grad()
    def distributions(self, source, start, target, copies=1):
        """[copies, tokens, vocabulary] log-probabilities."""
        source, inputs = (torch.tensor([ids] * copies) for ids in (source, start + target[:-1]))
        return self.logits(source, inputs).log_softmax(-1)[:, len(start) - 1 :]

    def logprobs(self, src, mt, copies=1):
        source, start, target = self.encode(src, mt)
        return self.distributions(source, start, target, copies)[:, range(len(target)), target]

    @contextmanager
    def dropout(self, replacement=None):
        """Turn dropout on. `replacement(site, values, rate, stock_dropout)` may stand in for each call."""
        names, stock_dropout, calls = self.site_names(), torch.nn.functional.dropout, []

        def intercept(values, p=0.5, training=True, inplace=False):
            calls.append(names[len(calls) % len(names)])
            return replacement(calls[-1], values, p, stock_dropout) if replacement else stock_dropout(values, p)

        self.model.train()
        try:
            with patch("torch.nn.functional.dropout", intercept):
                yield calls
        finally:
            self.model.eval()


class StockHuggingFace(Stock):
    def __init__(self, family, folder, layers):
        self.family, self.layers = family, layers
        self.model = tf.AutoModelForSeq2SeqLM.from_pretrained(folder, attn_implementation="eager").eval()
        self.tokenizer = self.target_tokenizer = tf.AutoTokenizer.from_pretrained(folder)
        if family in _LANGUAGE_CODES:
            self.tokenizer.src_lang, self.tokenizer.tgt_lang = _LANGUAGE_CODES[family]
        if family == "fsmt":  # its tokeniser encodes only sources, so the target takes the mirror image's
            files = [str(folder / name) for name in ("made-target.json", "made.json", "made.txt")]
            self.target_tokenizer = tf.FSMTTokenizer(["de", "en"], *files)
        self.pad = self.tokenizer.pad_token_id
        self.eos = self.model.config.eos_token_id

    def encode(self, src, mt):
        source = self.tokenizer(_PREFIXES.get(self.family, "") + src).input_ids
        labels = self.target_tokenizer(text_target=mt).input_ids
        if self.family == "mbart25":
            return source, labels[-1:], labels[:-1]
        forced = int(self.family in _LANGUAGE_CODES)
        return source, [self.model.config.decoder_start_token_id, *labels[:forced]], labels[forced:]

    def logits(self, source, inputs):
        return self.model(input_ids=source, decoder_input_ids=inputs, use_cache=False).logits

    def text(self, ids):
        return self.tokenizer.decode(ids, skip_special_tokens=True)


class StockFairseq(Stock):
    def __init__(self, family, folder, layers):
        from fairseq import checkpoint_utils
        from fairseq.data import encoders
        from fairseq.modules import MultiheadAttention

        self.family, self.layers = family, layers
        (self.model,), _, self.task = checkpoint_utils.load_model_ensemble_and_task(
            [str(folder / "en-de.pt")], arg_overrides={"data": str(folder)}
        )
        self.model.eval()
        for module in self.model.modules():
            if isinstance(module, MultiheadAttention):
                module._set_skip_embed_dim_check()  # its unfused path, where the dropout call can be seen
        self.pad, self.eos = self.task.tgt_dict.pad(), self.task.tgt_dict.eos()
        if family == "fairseq_bpe":
            self.bpe = encoders.build_bpe(argparse.Namespace(bpe="subword_nmt", bpe_codes=str(folder / "bpecodes")))
            self.moses = [
                encoders.build_tokenizer(argparse.Namespace(tokenizer="moses", source_lang=lang, target_lang=lang))
                for lang in ("en", "de")
            ]
        else:
            path = str(folder / "sentencepiece.bpe.model")
            self.bpe = encoders.build_bpe(argparse.Namespace(bpe="sentencepiece", sentencepiece_model=path))
            self.moses = [argparse.Namespace(encode=str, decode=str)] * 2

    def encode(self, src, mt):
        sides = zip((src, mt), self.moses, (self.task.src_dict, self.task.tgt_dict), strict=True)
        source, target = (
            dictionary.encode_line(self.bpe.encode(moses.encode(text)), add_if_not_exist=False).tolist()
            for text, moses, dictionary in sides
        )
        return source, [self.eos], target

    def logits(self, source, inputs):
        return self.model(source, torch.full((len(source),), source.size(1)), inputs)[0]

    def text(self, ids):
        return self.moses[1].decode(self.bpe.decode(" ".join(self.task.tgt_dict[index] for index in ids)))


def load_stock(family, folder, layers=2):
    return (StockFairseq if family in tiny.FAIRSEQ_FAMILIES else StockHuggingFace)(family, folder, layers)
