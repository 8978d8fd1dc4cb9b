"""An XLM-R, a fairseq Transformer and labelled rows, all random, of a chosen size."""

import argparse
import io
import random
import string
from dataclasses import dataclass
from pathlib import Path

import sentencepiece
import torch
from fairseq.data import Dictionary
from fairseq.models.transformer import TransformerModel

from joint_qe.documents.rows import parse_row
from joint_qe.records import Example
from joint_qe.training.datasets.prepared import write_prepared

LANG = "en-de"
WORDS_A_SIDE = 30


@dataclass(frozen=True)
class Size:
    encoder_width: int
    encoder_layers: int
    encoder_vocabulary: int
    nmt_width: int
    nmt_layers: int
    nmt_vocabulary: int


SIZES = {
    "large": Size(1024, 24, 250_002, 1024, 6, 32_000),  # XLM-R large and Transformer-big
    "base": Size(768, 12, 250_002, 512, 6, 32_000),  # XLM-R base and Transformer-base
    "tiny": Size(64, 1, 400, 64, 1, 400),
}


def write_synthetic(folder: Path, size: Size, rows: int) -> list[Example]:
    """Write `encoder/`, `nmt/` and the prepared `data/`, and return the training rows."""
    torch.manual_seed(0)
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=5)) for _ in range(300)]
    subword_model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(words), model_writer=subword_model, model_type="word", vocab_size=303, minloglevel=2
    )
    pieces = [f"▁{word}" for word in words]
    _write_encoder(folder / "encoder", size, pieces)
    _write_nmt(folder / "nmt", size, pieces, subword_model.getvalue())

    def example() -> Example:
        texts = {name: " ".join(rng.choices(words, k=WORDS_A_SIDE)) for name in ("src", "mt", "pe")}
        counts = {"mt_tags": 2 * WORDS_A_SIDE + 1, "src_tags": WORDS_A_SIDE}
        tags = {name: [rng.random() < 0.2 for _ in range(count)] for name, count in counts.items()}
        return parse_row({**texts, **tags, "lang": LANG, "da": rng.gauss(), "hter": rng.random()}, labelled=True)

    examples = [example() for _ in range(rows)]
    write_prepared(folder / "data", {"train": examples, "valid": examples[:2]})
    return examples


def _write_encoder(folder: Path, size: Size, pieces: list[str]) -> None:
    from transformers import XLMRobertaConfig, XLMRobertaModel, XLMRobertaTokenizer

    vocabulary = [(piece, -1.0) for piece in ("<s>", "<pad>", "</s>", "<unk>", *pieces, "<mask>")]
    XLMRobertaTokenizer(vocab=vocabulary).save_pretrained(folder)
    config = XLMRobertaConfig(
        vocab_size=size.encoder_vocabulary,
        hidden_size=size.encoder_width,
        intermediate_size=4 * size.encoder_width,
        num_hidden_layers=size.encoder_layers,
        num_attention_heads=size.encoder_width // 64,
        max_position_embeddings=514,
        type_vocab_size=1,
    )
    XLMRobertaModel(config, add_pooling_layer=False).save_pretrained(folder)


def _write_nmt(folder: Path, size: Size, pieces: list[str], subword_model: bytes) -> None:
    folder.mkdir()
    (folder / "sentencepiece.bpe.model").write_bytes(subword_model)
    dictionary = Dictionary()
    for index in range(size.nmt_vocabulary - len(dictionary)):
        dictionary.add_symbol(pieces[index] if index < len(pieces) else f"unused{index}")
    dictionary.save(str(folder / "dict.txt"))
    source, target = LANG.split("-")
    args = argparse.Namespace(
        arch="transformer",
        task="translation",
        data="",
        source_lang=source,
        target_lang=target,
        share_all_embeddings=True,
        encoder_embed_dim=size.nmt_width,
        attention_dropout=0.1,
    )
    for stack in ("encoder", "decoder"):
        setattr(args, f"{stack}_layers", size.nmt_layers)
        setattr(args, f"{stack}_ffn_embed_dim", 4 * size.nmt_width)
        setattr(args, f"{stack}_attention_heads", size.nmt_width // 64)
    task = argparse.Namespace(source_dictionary=dictionary, target_dictionary=dictionary)
    weights = TransformerModel.build_model(args, task).state_dict()
    history = [{"optimizer_name": "Adam", "lr_scheduler_state": {}, "num_updates": 0}]
    torch.save({"args": args, "model": weights, "optimizer_history": history, "extra_state": {}}, folder / f"{LANG}.pt")
