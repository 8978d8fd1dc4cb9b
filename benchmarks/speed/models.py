"""The weights that every contender runs, in each one's own format."""

import argparse
import io
from pathlib import Path

from joint_qe.training.datasets.mlqe_pe import PAIRS, read_mlqe_pe

LANG = "en-de"
BASE = "Transformer-base"
T5 = "t5-small"
T5_NAME = "google-t5/t5-small"
XLMR_NAME = "FacebookAI/xlm-roberta-base"
DECODED_TOKENS = 25
"""Random weights never end a translation, so every contender decodes this many tokens with them."""

_VOCABULARY = 32_000


def write_models(folder: Path, mlqe_pe: Path, for_ctranslate2: bool) -> None:
    """Those that `folder` lacks."""
    if not (folder / BASE / f"{LANG}.pt").exists():
        _write_transformer_base(folder / BASE, mlqe_pe)
    if not (folder / "estimator").exists():
        _write_estimator(folder / "estimator")
    if for_ctranslate2:
        _convert_for_ctranslate2(folder)


def _convert_for_ctranslate2(folder: Path) -> None:
    from ctranslate2.converters import FairseqConverter, TransformersConverter

    base = folder / BASE
    converters = {BASE: FairseqConverter(str(base / f"{LANG}.pt"), str(base)), T5: TransformersConverter(T5_NAME)}
    for name, converter in converters.items():
        if not (folder / f"{name}.ct2/model.bin").exists():
            converter.convert(str(folder / f"{name}.ct2"), force=True)


def _write_transformer_base(folder: Path, mlqe_pe: Path) -> None:
    """Random weights and real subwords. Tied tables would only repeat one token, which makes Meteor cheap."""
    import sentencepiece
    import torch
    from fairseq.data import Dictionary
    from fairseq.models.transformer import TransformerModel

    folder.mkdir(parents=True, exist_ok=True)
    segments = [each.segment for pair in PAIRS[:4] if "zh" not in pair for each in read_mlqe_pe(mlqe_pe, pair, "train")]
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(text for each in segments for text in (each.src, each.mt)),
        model_writer=written,
        model_type="bpe",
        vocab_size=_VOCABULARY - 1,  # fairseq adds <pad>
        minloglevel=2,
    )
    (folder / "sentencepiece.bpe.model").write_bytes(written.getvalue())
    subwords, dictionary = sentencepiece.SentencePieceProcessor(model_proto=written.getvalue()), Dictionary()
    for index in range(3, len(subwords)):
        dictionary.add_symbol(subwords.id_to_piece(index))
    source, target = LANG.split("-")
    for lang in (source, target):
        dictionary.save(str(folder / f"dict.{lang}.txt"))

    torch.manual_seed(0)
    args = argparse.Namespace(
        arch="transformer", task="translation", data=str(folder), source_lang=source, target_lang=target,
        attention_dropout=0.1, left_pad_source=True, left_pad_target=False,
    )  # fmt: skip
    task = argparse.Namespace(source_dictionary=dictionary, target_dictionary=dictionary)
    weights = TransformerModel.build_model(args, task).state_dict()
    history = [{"optimizer_name": "Adam", "lr_scheduler_state": {}, "num_updates": 0}]
    torch.save({"args": args, "model": weights, "optimizer_history": history, "extra_state": {}}, folder / f"{LANG}.pt")


def _write_estimator(folder: Path) -> None:
    from joint_qe.heads import HEADS
    from joint_qe.model.encoder import Encoder
    from joint_qe.model.evidence import EvidenceGatherer
    from joint_qe.model.joint import JointModel
    from joint_qe.model.saving import pack_files, save_model
    from joint_qe.options import EstimatorOptions, ViewOptions

    gatherer, encoder = EvidenceGatherer.from_pretrained(ViewOptions(LANG)), Encoder.from_pretrained(XLMR_NAME)
    model = JointModel(gatherer, encoder, EstimatorOptions(heads=",".join(HEADS)))
    save_model(pack_files(model), model.state_dict(), folder)
