"""Opens an NMT model from its original files, or from a saved model's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from joint_qe.errors import JointQeError, first_line
from joint_qe.nmt.backend import Backend, Direction
from joint_qe.nmt.backends import hf_weights
from joint_qe.nmt.backends.fairseq_codec import FairseqCodec
from joint_qe.nmt.backends.hf_codec import HuggingFaceCodec
from joint_qe.nmt.transformer import Architecture, Transformer
from joint_qe.plugins import load_plugin
from joint_qe.store.downloads import download_fault, quiet_retries

_CODEC_LOADERS: dict[str, Any] = {HuggingFaceCodec.kind: HuggingFaceCodec, FairseqCodec.kind: FairseqCodec.load}


@contextmanager
def opening_pretrained(name: str) -> Iterator[None]:
    """Turn transformers' many ways of not finding a model into one line."""
    if name.startswith((".", "/")) and not Path(name).exists():
        raise JointQeError("there is no such file or folder; check the path")
    try:
        with quiet_retries():
            yield
    except JointQeError:
        raise
    except Exception as error:
        if not Path(name).exists() and (fault := download_fault(error)):
            raise JointQeError(f"cannot load it: {fault}") from None
        if not isinstance(error, OSError | ValueError | SafetensorError):
            raise
        raise JointQeError(
            f"cannot load it ({first_line(error)}); give a whole model folder, or a Hugging Face name"
        ) from None


def load_pretrained(model_class: Any, name: str, **settings: Any) -> Any:
    """Left to itself, transformers makes up any weights that are missing, and on a GPU fetches kernels from the hub."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # its report of the weights that we never use reads like a failure
    try:
        model, report = model_class.from_pretrained(
            name, use_kernels=False, output_loading_info=True, **{"dtype": torch.float32, **settings}
        )
    finally:
        logging.set_verbosity(verbosity)
    if missing := sorted(report["missing_keys"]):
        named = ", ".join(missing[:3]) + (f" and {len(missing) - 3} more" if len(missing) > 3 else "")
        raise JointQeError(f"its files lack the weights {named}; give a folder with the whole model")
    return model


def is_fairseq(name: str) -> bool:
    path = Path(name)
    return path.is_file() or (any(path.glob("*.pt")) and not (path / "config.json").exists())


def load_backend(name: str, direction: Direction | None) -> Backend:
    """Open a Hugging Face name or folder, or a fairseq checkpoint or folder."""
    if is_fairseq(name):
        return load_plugin("fairseq_backend", "a fairseq checkpoint")(Path(name), direction)

    from transformers import AutoConfig, AutoModelForSeq2SeqLM

    with opening_pretrained(name):
        config = AutoConfig.from_pretrained(name)
        if config.model_type not in hf_weights.MODEL_TYPES:
            raise JointQeError(
                f"it is a {config.model_type} model; use Marian, M2M-100, NLLB, mBART, FSMT, T5, "
                "fairseq or a decoder-only model"
            )
        prompts = {
            task.removeprefix("translation_").replace("_to_", "-"): settings["prefix"]
            for task, settings in (getattr(config, "task_specific_params", None) or {}).items()
            if config.model_type == "t5" and task.startswith("translation_")
        }
        start = getattr(config, "decoder_start_token_id", None)
        if start is None and config.model_type == "t5":
            start = config.pad_token_id
        codec = HuggingFaceCodec(name, config.model_type, start, prompts)
        if direction:
            codec.frame(direction)  # refuses a wrong language before the long download
        model = load_pretrained(AutoModelForSeq2SeqLM, name)
    return Backend(hf_weights.convert(model), codec)


def save_backend(backend: Backend, folder: Path) -> dict[str, Any]:
    """Write the codec's files, and return the settings for `restore_backend`. Weights are saved apart."""
    return {
        "architecture": asdict(backend.transformer.architecture),
        "codec": backend.codec.kind,
        "codec_settings": backend.codec.save(folder),
    }


def restore_backend(folder: Path, saved: dict[str, Any]) -> Backend:
    """The backend without its weights."""
    with torch.device("meta"):
        transformer = Transformer(Architecture.from_dict(saved["architecture"]))
    return Backend(transformer, _CODEC_LOADERS[saved["codec"]](folder, **saved["codec_settings"]))
