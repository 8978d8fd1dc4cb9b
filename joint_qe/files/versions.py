"""Format versions of what we store."""

import json
from pathlib import Path
from typing import Any

from joint_qe.errors import JointQeError


def read_versioned(path: Path, kind: str, newest: int, hint: str) -> dict[str, Any]:
    """Read the JSON file that makes its folder a `kind`."""
    if not path.parent.exists():
        raise JointQeError(f"{path.parent}: there is no such folder; check the path, or {hint}")
    if not path.is_file():
        raise JointQeError(f"{path.parent} is not a {kind}, as it has no {path.name}; {hint}")
    try:
        manifest = json.loads(path.read_bytes())
        version = int(manifest["format_version"])
    except (ValueError, TypeError, KeyError):
        raise JointQeError(f"{path} is cut off or damaged; copy the folder again, or {hint}") from None
    check_version(path.parent, version, newest)
    return manifest


def check_version(where: object, version: int, newest: int) -> None:
    if version > newest:
        raise JointQeError(
            f"{where} has the newer format {version}, and this release reads up to {newest}; upgrade joint-qe"
        )
