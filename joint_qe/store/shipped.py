"""The models that come with the package. Each is a model folder with a versioned name, such as `base-v1`."""

from os import PathLike
from pathlib import Path

from joint_qe.errors import JointQeError

SHIPPED = Path(__file__).parents[1] / "models"
SIZES = ("base", "large")
"""From the fastest to the most accurate."""
MANIFEST = "joint_qe.json"


def shipped_models() -> dict[str, Path]:
    """By versioned name, with the most accurate last."""

    def rank(folder: Path) -> tuple[int, int]:
        size, _, version = folder.name.partition("-v")
        return SIZES.index(size), int(version)

    return {folder.name: folder for folder in sorted((p.parent for p in SHIPPED.glob(f"*/{MANIFEST}")), key=rank)}


def newest_by_size() -> dict[str, Path]:
    return {name.partition("-v")[0]: folder for name, folder in shipped_models().items()}


def default_model() -> Path:
    if not (shipped := shipped_models()):
        raise JointQeError(f"{SHIPPED} has lost its models; install joint-qe again")
    return list(shipped.values())[-1]


def find_model(model: str | PathLike[str]) -> Path:
    """A model's folder, from its path or a shipped name. A model folder of that name wins."""
    path, names = Path(model), newest_by_size() | shipped_models()
    if (path / MANIFEST).exists():
        return path
    if str(model) in names:
        return names[str(model)]
    if str(model).partition("-v")[0] in SIZES and not path.exists():
        raise JointQeError(f"this release has no model {model}; give a model's folder, or one of {', '.join(names)}")
    return path
