"""Reference-free quality estimation for machine translation.

The names in `__all__` are the public interface. Submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from joint_qe.errors import JointQeError
from joint_qe.records import ErrorSpan, Estimate, Finding, Gap, Segment, Word
from joint_qe.version import __version__

if TYPE_CHECKING:
    from joint_qe.scorer import Scorer

__all__ = ["ErrorSpan", "Estimate", "Finding", "Gap", "JointQeError", "Scorer", "Segment", "Word", "__version__"]


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `joint-qe --help` should not pay.
    if name == "Scorer":
        return import_module("joint_qe.scorer").Scorer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
