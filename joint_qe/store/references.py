"""Pretrained models that a folder refers to, pinned by commit and by checksum."""

import hashlib
from pathlib import Path

from joint_qe.errors import JointQeError, first_line
from joint_qe.store.manifest import Reference

_CONFIG = "config.json"
_TOKENIZER_FILES = ("*.json", "*.model", "*.spm", "merges.txt")


def refer_to(name: str) -> Reference | None:
    """Pin a model that transformers has just loaded. None if it has no such weights, as with a fairseq one."""
    from huggingface_hub import hf_hub_download

    is_local = Path(name).exists()
    # The cache keeps each commit's files in a folder named after it.
    folder = Path(name) if is_local else Path(hf_hub_download(name, _CONFIG, local_files_only=True)).parent
    weights = list(folder.glob("model*.safetensors")) or list(folder.glob("pytorch_model*.bin"))
    if not weights:
        return None
    files = weights + [path for pattern in _TOKENIZER_FILES for path in folder.glob(pattern)]
    return Reference(
        repo=str(folder.resolve()) if is_local else name,
        revision=None if is_local else folder.name,
        sha256={path.name: sha256_of(path) for path in sorted(files)},
        size=sum(path.stat().st_size for path in files),
    )


def fetch(reference: Reference) -> Path:
    """The folder that holds the model, downloaded if need be, once each file has matched its checksum."""
    from huggingface_hub import hf_hub_download

    repo, revision = reference.repo, reference.revision
    described = f"{repo} at revision {revision}" if revision else repo
    folder = Path(repo)
    for name, expected in reference.sha256.items():
        try:
            path = Path(hf_hub_download(repo, name, revision=revision)) if revision else folder / name
            found = sha256_of(path)
        except (OSError, ValueError) as error:
            raise JointQeError(
                f"this model needs {described}, and its {name} cannot be had ({first_line(error):.120}); "
                "connect and run the command again, or on a machine that has it, "
                "run joint-qe export MODEL --self-contained -o FOLDER, copy FOLDER here and give it as --model"
            ) from None
        if found != expected:
            hint = f"delete {path.resolve()} to download it again" if revision else "put the original file back"
            raise JointQeError(
                f"{described} is not the model that this one was trained on: "
                f"its {name} has the SHA-256 {found[:12]}, not {expected[:12]}; {hint}"
            )
        folder = path.parent
    return folder


def is_downloaded(reference: Reference) -> bool:
    from huggingface_hub import try_to_load_from_cache

    if reference.revision is None:
        return Path(reference.repo).exists()
    found = (try_to_load_from_cache(reference.repo, name, revision=reference.revision) for name in reference.sha256)
    return all(isinstance(path, str) for path in found)


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
