"""The NMT models for a language pair that comes with no model of its own."""

import logging
import re
from pathlib import Path

from joint_qe.errors import JointQeError
from joint_qe.language_pairs import split_pair

logger = logging.getLogger(__name__)


def opus_mt_models(lang: str) -> tuple[str | None, str | None]:
    """The forward and the reverse model. Many pairs have only one, such as ro-en, and some have neither."""
    source, target = (re.split("[-_]", tag)[0].lower() for tag in split_pair(lang))
    names = [f"Helsinki-NLP/opus-mt-{a}-{b}" for a, b in [(source, target), (target, source)]]
    forward, reverse = (name if _can_be_had(name) else None for name in names)
    if not (forward or reverse):
        raise JointQeError(
            f"neither {names[0]} nor {names[1]} exists, or this machine cannot download them; "
            "give a trained --model, or another NMT model with --nmt or --reverse-nmt"
        )
    if not (forward and reverse):
        logger.warning("%s is not to be had, so %s scores alone", names[bool(forward)], forward or reverse)
    return forward, reverse


def _can_be_had(name: str) -> bool:
    from huggingface_hub import hf_hub_download

    try:
        return Path(name).is_dir() or bool(hf_hub_download(name, "config.json"))
    except (OSError, ValueError):
        return False
