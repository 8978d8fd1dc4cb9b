"""Reference-free quality estimation for machine translation.

The names in `__all__` are the public interface. Submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from joint_qe.errors import JointQeError
from joint_qe.records import ErrorSpan, Estimate, Finding, Gap, Segment, Word
from joint_qe.units import Unit, Verdict
from joint_qe.version import __version__

if TYPE_CHECKING:
    from joint_qe.documents.document import Document
    from joint_qe.documents.opening import open_document
    from joint_qe.jobs.job import Job
    from joint_qe.scorer import Scorer

__all__ = [
    "Document",
    "ErrorSpan",
    "Estimate",
    "Finding",
    "Gap",
    "Job",
    "JointQeError",
    "Scorer",
    "Segment",
    "Unit",
    "Verdict",
    "Word",
    "__version__",
    "open_document",
]

_HOMES = {"Document": "documents.document", "open_document": "documents.opening", "Job": "jobs.job", "Scorer": "scorer"}


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `joint-qe --help` should not pay.
    if name in _HOMES:
        return getattr(import_module(f"joint_qe.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
