"""`joint_qe.json`, which says what a model folder holds. Each kind of model adds its own fields in a subclass."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_serializer

from joint_qe.options import PRECISIONS, ViewOptions, checked
from joint_qe.version import __version__

FORMAT_VERSION = 5
"""It rises only when the layout changes. A new feature in the same layout gets a name in `FEATURES`."""
FEATURES = frozenset(
    {
        "references",
        "encoder_lora",
        "encoder_layers",
        "error_discount",
        "plain_estimator",
        "accept_from",
        "encoder_family",
        "doubts",
        "apart_layers",
        "framing",
        "separator",
        "unscaled_states",
    }
)
UNSTATED_ACCEPT_FROM = 80.0
"""The threshold of a folder that states none, and of every folder in a release without the feature `accept_from`."""


class ScoringDefaults(BaseModel):
    """How a model scores unless it is told otherwise.

    Attributes:
        accept_from: The lowest `quality` that is accepted. None for a model that gives no `quality`.
        error_under: The score under which `joint-qe check` fails a translation. With none, it only warns.
        precision: What `auto` stands for. Where the processor lacks int8, that falls back to the device's own choice.
        splits_long: Whether a segment that is too long is scored in parts.
    """

    model_config = ConfigDict(frozen=True)

    accept_from: float | None = Field(default=None, ge=0, le=100)
    error_under: float | None = Field(default=None, ge=0, le=100)
    precision: str = "auto"
    splits_long: bool = False

    @field_validator("precision")
    @classmethod
    def _is_known(cls, precision: str) -> str:
        if precision not in PRECISIONS:
            raise ValueError(f"it must be one of {', '.join(PRECISIONS)}")
        return precision

    @model_serializer(mode="wrap")
    def _without_unfitted(self, dump: Callable[["ScoringDefaults"], dict[str, Any]]) -> dict[str, Any]:
        """Only a model that has had the stricter threshold fitted states one."""
        return {name: value for name, value in dump(self).items() if (name, value) != ("error_under", None)}

    def changed(self, **changes: object) -> "ScoringDefaults":
        """A checked copy. A change that is None is left out."""
        return self.model_validate(self.model_dump() | {name: new for name, new in changes.items() if new is not None})

    def for_other_scores(self) -> "ScoringDefaults":
        """The stricter threshold is fitted to one model's scores, so a model that is made from it has none."""
        return self.model_copy(update={"error_under": None})

    @property
    def requires(self) -> list[str]:
        """A release that passed over the threshold would accept other rows, and not say so."""
        return [] if self.accept_from in (None, UNSTATED_ACCEPT_FROM) else ["accept_from"]


class Reference(BaseModel):
    """A pretrained model that a folder needs and does not hold.

    Attributes:
        repo, revision: A Hugging Face repository and its commit, or a local folder's path and None.
        sha256: The checksum of each file that is used.
        size: Those files' bytes together.
    """

    repo: str
    revision: str | None
    sha256: dict[str, str] = Field(min_length=1)
    size: int


class SavedView(BaseModel):
    """An NMT view is restored from its subfolder by `settings`, unless it has a `reference`."""

    tracer: str
    settings: dict[str, Any]
    reference: Reference | None = None


class Manifest(BaseModel):
    """
    Attributes:
        requires: The features that a reader must have, so that an older release can name what it lacks.
        sha256: The checksums of the weights and of the other files of its own.
        referenced_bytes: The size of the pretrained models that the folder refers to.
        weights_hash: What the signature shows. A refit or a self-contained copy keeps it.
    """

    model_config = ConfigDict(extra="allow")

    format_version: int = FORMAT_VERSION
    kind: str
    joint_qe_version: str = __version__
    requires: list[str] = []
    file_sizes: dict[str, int] = {}
    sha256: dict[str, str] = {}
    referenced_bytes: int = 0
    weights_hash: str = ""


class ViewsManifest(Manifest):
    """For the kinds of model that run NMT views."""

    mask_version: int
    view_options: Annotated[ViewOptions, AfterValidator(checked)]
    views: dict[str, SavedView]
