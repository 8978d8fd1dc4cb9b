"""Pretrained models that a folder refers to, pinned by commit and by checksum."""

import hashlib
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from joint_qe.errors import JointQeError, first_line
from joint_qe.store.downloads import download_fault, quiet_retries
from joint_qe.store.manifest import Reference

_CONFIG = "config.json"
_TOKENIZER_FILES = ("*.json", "*.model", "*.spm", "merges.txt")
_OFFLINE_COPY = (
    "on a machine that has it, run joint-qe export MODEL --self-contained -o FOLDER, "
    "copy FOLDER here and give it as --model"
)
_BLOCK_BYTES = 1 << 24
"""A thread waits for the interpreter's lock after each block, so `hashlib.file_digest`'s small ones are too slow."""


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
    folder = _download(reference)
    _check(reference, folder)
    return folder


@contextmanager
def fetching(references: Mapping[str, Reference]) -> Iterator[dict[str, Path]]:
    """As `fetch`, but the files are checked while the block runs. A wrong checksum replaces the block's own error."""
    folders = {part: _download(reference) for part, reference in references.items()}
    with ThreadPoolExecutor(1) as pool:
        checks = pool.map(_check, references.values(), folders.values())
        try:
            yield folders
        finally:
            list(checks)


def _download(reference: Reference) -> Path:
    from huggingface_hub import hf_hub_download

    folder = Path(reference.repo)
    for name in reference.sha256 if reference.revision else ():
        try:
            with quiet_retries():
                folder = Path(hf_hub_download(reference.repo, name, revision=reference.revision)).parent
        except Exception as error:  # the hub's HTTP clients share no base class
            fault = download_fault(error, _OFFLINE_COPY) or f"{first_line(error):.200}; run the command again"
            raise JointQeError(f"this model needs {_described(reference)}, and cannot get {name}: {fault}") from None
    return folder


def _check(reference: Reference, folder: Path) -> None:
    for name, expected in reference.sha256.items():
        try:
            found = sha256_of(folder / name)
        except OSError as error:
            raise JointQeError(
                f"this model needs {_described(reference)}, and {folder / name} cannot be read "
                f"({error.strerror or first_line(error)}); put a readable copy there, or {_OFFLINE_COPY}"
            ) from None
        if found != expected:
            again = f"delete {(folder / name).resolve()} to download it again"
            raise JointQeError(
                f"{_described(reference)} is not the model that this one was trained on: "
                f"its {name} has the SHA-256 {found[:12]}, not {expected[:12]}; "
                + (again if reference.revision else "put the original file back")
            )


def _described(reference: Reference) -> str:
    return f"{reference.repo} at revision {reference.revision}" if reference.revision else reference.repo


def is_downloaded(reference: Reference) -> bool:
    from huggingface_hub import try_to_load_from_cache

    if reference.revision is None:
        return Path(reference.repo).exists()
    found = (try_to_load_from_cache(reference.repo, name, revision=reference.revision) for name in reference.sha256)
    return all(isinstance(path, str) for path in found)


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()
