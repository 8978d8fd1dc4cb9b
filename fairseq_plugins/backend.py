"""A fairseq Transformer checkpoint, with its dictionaries and subword model, as a backend."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from fairseq import checkpoint_utils, models
from fairseq.data import Dictionary
from fairseq.models.transformer import TransformerModelBase
from torch import Tensor

from joint_qe.errors import JointQeError, first_line, located
from joint_qe.nmt.backend import Backend, Direction
from joint_qe.nmt.backends.fairseq_codec import FairseqCodec, Splitter
from joint_qe.nmt.layers import StackShape
from joint_qe.nmt.transformer import Architecture, Transformer, name_tables
from joint_qe.store.checkpoints import opening_checkpoint
from joint_qe.text.subwords import MAX_SUBWORDS

_ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "gelu_accurate": "gelu_tanh", "gelu_fast": "gelu_tanh"}
_BPE_NAMES = ("bpecodes.{lang}", "bpecodes", "bpe.codes", "code", "codes")
_SENTENCEPIECE_NAMES = ("sentencepiece*.{lang}.model", "sentencepiece*.model", "spm*.{lang}.model", "spm*.model")


def load_fairseq(path: Path, direction: Direction | None) -> Backend:
    """`path` is the checkpoint, or the folder that holds it. The other files stand beside it."""
    checkpoint = path if path.is_file() else _only_checkpoint(path)
    model, langs = load_stock_model(checkpoint, direction)
    dictionaries = (model.encoder.dictionary, model.decoder.dictionary)
    codec = FairseqCodec([_splitter(checkpoint.parent, lang) for lang in langs], [d.symbols for d in dictionaries])
    if direction:
        codec.frame(direction)
    return Backend(convert(model), codec)


def load_stock_model(checkpoint: Path, direction: Direction | None) -> tuple[Any, Direction]:
    with opening_checkpoint(Path(checkpoint.name)):
        try:
            state = checkpoint_utils.load_checkpoint_to_cpu(str(checkpoint))
            config = state["cfg"]
        except (KeyError, TypeError, IndexError):
            raise JointQeError("it is not a fairseq checkpoint; check the file") from None
    langs = _languages(checkpoint, config.task, direction)
    source, target = (_dictionary(checkpoint.parent, lang) for lang in langs)
    if not issubclass(models.ARCH_MODEL_REGISTRY.get(config.model._name, object), TransformerModelBase):
        raise JointQeError(f"its architecture is {config.model._name}; use one of fairseq's Transformers")
    try:
        model = models.build_model(config.model, SimpleNamespace(source_dictionary=source, target_dictionary=target))
        model.load_state_dict(state["model"], model_cfg=config.model)
    except (RuntimeError, ValueError) as error:
        raise JointQeError(
            f"its weights do not fit ({first_line(error)}); put the dictionaries that it trained with beside it"
        ) from None
    return model.eval(), langs


@torch.no_grad()
def convert(model: Any) -> Transformer:
    decoder = model.decoder
    unusual = [decoder.adaptive_softmax, decoder.project_in_dim, decoder.project_out_dim, decoder.cross_self_attention]
    if any(unusual) or decoder.layers[0].encoder_attn is None:
        raise JointQeError("it has an adaptive softmax, projected embeddings or unusual attention; use a plain one")
    tables, weights = name_tables(
        model.encoder.embed_tokens.weight, decoder.embed_tokens.weight, decoder.output_projection.weight
    )
    shapes = []
    for name in ("encoder", "decoder"):
        shape, stack_weights = _stack(getattr(model, name))
        shapes.append(shape)
        weights |= {f"{name}.{key}": weight for key, weight in stack_weights.items()}
    try:
        return Transformer.with_weights(Architecture(shapes[0], shapes[1], tables), weights)
    except RuntimeError:
        raise JointQeError("its layers have parts that a plain Transformer lacks; use a plain one") from None


def _stack(stack: Any) -> tuple[StackShape, dict[str, Tensor]]:
    layer, activation = stack.layers[0], str(stack.cfg.activation_fn)
    if activation not in _ACTIVATIONS:
        raise JointQeError(f"its activation is {activation}; use a model with one of {', '.join(_ACTIVATIONS)}")
    shape = StackShape(
        vocabulary=stack.embed_tokens.num_embeddings,
        width=layer.embed_dim,
        layers=len(stack.layers),
        heads=layer.self_attn.num_heads,
        head_width=layer.self_attn.head_dim,
        inner_width=layer.fc1.out_features,
        activation=_ACTIVATIONS[activation],
        max_positions=min(MAX_SUBWORDS, stack.max_positions()),
        embedding_scale=stack.embed_scale,
        pre_norm=layer.normalize_before,
        final_norm=stack.layer_norm is not None,
        embedding_norm=stack.layernorm_embedding is not None,
        norm_eps=layer.final_layer_norm.eps,
        dropout=layer.dropout_module.p,
        attention_dropout=layer.self_attn.dropout_module.p,
        activation_dropout=layer.activation_dropout_module.p,
    )
    positions = torch.zeros(shape.max_positions, shape.width)
    if stack.embed_positions is not None:
        positions += stack.embed_positions(torch.full((1, shape.max_positions), stack.padding_idx + 1))[0]
    weights = {key: weight for key, weight in stack.state_dict().items() if key.startswith("layer")}
    return shape, weights | {"positions": positions}


def _only_checkpoint(folder: Path) -> Path:
    found = sorted(folder.glob("checkpoint_best.pt")) or sorted(folder.glob("*.pt"))
    if len(found) > 1:
        raise JointQeError(f"it holds {', '.join(path.name for path in found)}; give the path of one of them")
    return found[0]


def _languages(checkpoint: Path, task: Any, direction: Direction | None) -> Direction:
    """fairseq saves the languages only if they were on its command line."""
    saved = [getattr(task, name, None) for name in ("source_lang", "target_lang")]
    named = [lang for lang in checkpoint.stem.split("-") if (checkpoint.parent / f"dict.{lang}.txt").exists()]
    for langs in (saved, named, direction or ()):
        if len(langs) == 2 and langs[0] and langs[1]:
            return langs[0], langs[1]
    raise JointQeError("it does not say which languages it translates; give --lang, such as ro-en")


def _dictionary(folder: Path, lang: str) -> Dictionary:
    found = [path for path in (folder / f"dict.{lang}.txt", folder / "dict.txt") if path.exists()]
    if not found:
        raise JointQeError(f"there is no dict.{lang}.txt beside the checkpoint; copy it from the binarised data")
    try:
        return Dictionary.load(str(found[0]))
    except (ValueError, RuntimeError) as error:
        raise JointQeError(f"{found[0].name} is broken ({first_line(error)}); copy it again") from None


def _splitter(folder: Path, lang: str) -> Splitter:
    for name in _BPE_NAMES + _SENTENCEPIECE_NAMES:
        for path in sorted(folder.glob(name.format(lang=lang))):
            splitter = Splitter(lang, path.read_bytes(), is_bpe=name in _BPE_NAMES)
            with located(path.name):
                splitter.split("")  # so that a fault in the file shows now, with its name
            return splitter
    raise JointQeError("there is no bpecodes or sentencepiece.bpe.model beside the checkpoint; copy it there")
