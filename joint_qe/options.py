"""Every option, once. The CLI's flags, fairseq's flags and the saved config derive from these classes.

fairseq reads the annotations, so they keep to plain types and `Optional`, and no bool defaults to true.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal, Optional, TypeVar

from joint_qe.errors import JointQeError
from joint_qe.heads import HEADS, QUALITY_LABELS, tag_heads
from joint_qe.language_pairs import split_pair

SCORED_SIDE = {"forward": "mt", "reverse": "src", "logged": "mt"}
VIEWS = tuple(SCORED_SIDE)
PLAIN_FEATURES = ("tp", "softmax_ent", "sent_std")
DROPOUT_FEATURES = ("d_tp", "d_var", "d_combo", "d_lex_sim")
ATTENTION_FEATURES = ("cdp", "ap_in", "ap_out", "att_total", "ap_ratio")
FEATURES = (*PLAIN_FEATURES, *DROPOUT_FEATURES, *ATTENTION_FEATURES, "boosted_prob")
OPTIONAL_FEATURES = ("tp", "sent_std")
"""What every view can give, and so what a model with optional views reads."""
ADDED_VIEW_OPTIONS = ("nmt", "reverse_nmt", "logged", "prompt", "preprocessing", "own_subwords")
"""The options that give such a model its views."""
FEATURE_GROUPS = {
    "all": PLAIN_FEATURES + DROPOUT_FEATURES + ATTENTION_FEATURES,  # if it grew, a run that uses it could not resume
    "glass_box": PLAIN_FEATURES + DROPOUT_FEATURES,
    "attention": ATTENTION_FEATURES,
    "none": (),
}
BLEU2VEC_FEATURES = ("bleu2vec.words", "bleu2vec.phrases", "bleu2vec.subwords")
TEXT_FEATURES = {"quest": ("quest",), "bleu2vec": BLEU2VEC_FEATURES, **{name: (name,) for name in BLEU2VEC_FEATURES}}
"""What a forest takes beside the views' features, and the families that each name stands for."""
FOREST_FEATURES = "quest,attention,tp,softmax_ent,sent_std,d_tp,d_var,d_combo"
FOREST_PASSES = 4
PRECISIONS = ("auto", "fp32", "bf16", "fp16", "int8")
USUAL_ACCEPT_FROM = 80.0
"""docs/models.md has the figures behind it."""
POOLS = ("cls", "mt", "src", "max")
LORA_WIDTH = 256
"""At XLM-R's own width, the layers above it would outweigh its adapters."""
CALIBRATION_LABELS = ("da_raw", "da", "hter", "quality_100", "major_error")
"""In order of preference. A row has a `major_error` if any of its error spans is major or critical."""
DEFAULT_BATCH_SIZE = 16
"""Rows, where a batch is not filled by subwords."""
WINDOW = 512
"""Rows that are sorted by length together, and that a killed run loses at most."""

OptionsT = TypeVar("OptionsT")


def option(default: Any, help: str, **traits: Any) -> Any:
    """A field with its help text.

    Args:
        traits: Any of the limits `choices`, `least` and `below`; `tunable`, if fine-tuning may change it;
            and `signed`, if the signature shows it when it is not the default.
    """
    if "choices" in traits:
        help = f"{help}: {', '.join(traits['choices'])}"
    return field(default=default, metadata={"help": help, **traits})


def with_trait(options_class: type, trait: str) -> list[str]:
    return [item.name for item in fields(options_class) if item.metadata.get(trait)]


def pick(options_class: type[OptionsT], source: object) -> OptionsT:
    """Fill an options class from the same-named attributes of parsed flags or a fairseq config."""
    values = {item.name: getattr(source, item.name, None) for item in fields(options_class)}  # type: ignore[arg-type]
    return checked(options_class(**{name: value for name, value in values.items() if value is not None}))


def checked(options: OptionsT) -> OptionsT:
    """The options, once pydantic has held each one to its type and its limits."""
    from pydantic import ValidationError

    try:
        valid = type(options)(**vars(_schema(type(options))(**vars(options))))  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        (name,), value = fault["loc"], fault["input"]
        (limits,) = (item.metadata for item in fields(options) if item.name == name)  # type: ignore[arg-type]
        messages = {
            "greater_than_equal": f"must be at least {limits.get('least')}, not {value}",
            "less_than": f"must be below {limits.get('below')}, not {value}",
            "literal_error": f"cannot be {value!r}; choose from {', '.join(limits.get('choices', ()))}",
        }
        problem = messages.get(fault["type"], f"cannot be {value!r}; {fault['msg'].lower()}")
        raise JointQeError(f"{name} {problem}") from None
    if isinstance(valid, ViewOptions) and valid.lang is not None:
        split_pair(valid.lang)
    return valid


@cache
def _schema(options_class: type) -> Any:
    """The same fields as a pydantic model. The classes themselves cannot be models, as fairseq inherits from them."""
    from pydantic import ConfigDict, Field, create_model

    definitions: dict[str, Any] = {}
    for item in fields(options_class):
        kind: Any = Literal[item.metadata["choices"]] if "choices" in item.metadata else item.type
        limits = Field(ge=item.metadata.get("least"), lt=item.metadata.get("below"))
        definitions[item.name] = (Optional[kind] if item.default is None else kind, limits)
    return create_model(options_class.__name__, __config__=ConfigDict(coerce_numbers_to_str=True), **definitions)


def split_names(name: str, value: str, choices: Collection[str]) -> list[str]:
    """Read an option that is a list with commas between its items."""
    items = [item.strip() for item in value.split(",")]
    for item in items:
        check_choice(name, item, choices)
    return items


def split_indices(name: str, value: str | None, count: int) -> tuple[int, ...]:
    """Read an option that picks some of `count` things as Python's indices do. None picks all."""
    if value is None:
        return tuple(range(count))
    try:
        return tuple(sorted({range(count)[int(item)] for item in value.split(",")}))
    except (ValueError, IndexError):
        raise JointQeError(f"{name} cannot be {value!r}; give numbers from {-count} to {count - 1}") from None


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise JointQeError(f"{name} cannot be {value!r}; choose from {', '.join(choices)}")


@dataclass
class ViewOptions:
    """Which NMT evidence is gathered. Saved with the model."""

    lang: Optional[str] = option(None, "language pair of rows that name none, such as ro-en", tunable=True)
    nmt: Optional[str] = option(
        None, "source-to-target model for the forward view: a Hugging Face name or folder, or a fairseq one"
    )
    reverse_nmt: Optional[str] = option(None, "target-to-source model for the reverse view")
    logged: bool = option(False, "use the token log-probabilities that the producing engine wrote down")
    features: str = option(
        "glass_box",
        f"groups ({', '.join(FEATURE_GROUPS)}), names or VIEW.NAME columns, with commas between: {', '.join(FEATURES)}",
    )
    passes: int = option(30, "dropout passes, unless the model sets its own; 0 leaves out the d_* features", least=0)
    mask_seed: int = option(1, "seed of the dropout masks", least=0, below=2**63)
    dropout: Optional[float] = option(
        None, "one rate for every dropout site, in place of the NMT model's own rates", least=0, below=1, signed=True
    )
    beam: int = option(1, "beam width of d_lex_sim's translations; 1 is greedy", least=1, signed=True)
    attention_layers: Optional[str] = option(
        None,
        "decoder layers whose attention is averaged, from 0 or back from -1, with commas between (default: all)",
        signed=True,
    )
    attention_heads: Optional[str] = option(
        None, "attention heads that are averaged, likewise (default: all)", signed=True
    )
    cdp_power: float = option(2.0, "power of the coverage's deviation in cdp", least=1, signed=True)
    prompt: Optional[str] = option(
        None,
        "what a decoder-only model is asked, with {text} and any of {source_language} and {target_language}",
        signed=True,
    )
    preprocessing: Optional[str] = option(
        None,
        "how a fairseq engine's text was split, as in zh=jieba,en=moses: moses_hyphens, moses, jieba, indic or none",
        signed=True,
    )
    own_subwords: bool = option(False, "a fairseq forward view scores each row's own tokens", signed=True)
    optional_views: bool = option(
        False, "the model takes tp and sent_std from whichever views it is given, and also scores without any"
    )
    doubts: bool = option(False, "the optional views count word by word; a model gets this after its training")
    word_features: bool = option(False, "feed each word's NMT statistics to the tag heads")
    hidden_states: bool = option(False, "feed the decoder states' mean and variance across passes")
    nmt_mode: str = option("frozen", "how the NMT models train", choices=("frozen", "lora", "full"), tunable=True)
    lora_rank: int = option(8, "rank of the NMT models' LoRA adapters", least=1, tunable=True)
    pass_tolerance: Optional[float] = option(
        None, "stop a row's passes once d_tp's standard error is under this, such as 0.05", least=0, signed=True
    )


@dataclass
class EstimatorOptions:
    """The shape of the estimator. Saved with the model."""

    encoder: str = option(
        "FacebookAI/xlm-roberta-base", "an XLM-R or a multilingual MiniLM: a Hugging Face name or folder"
    )
    heads: str = option(
        "auto",
        f"heads with commas between ({', '.join(HEADS)}); auto takes those that train.jsonl labels",
        tunable=True,
    )
    encoder_layers: Optional[int] = option(
        None, "keep only this many of XLM-R's layers, from the lowest up (default: all)", least=1
    )
    apart_layers: Optional[int] = option(
        None, "how many of the lowest layers read each side alone, which suits MiniLM (default: none)", least=1
    )
    separator: str = option(
        "thesis",
        "what parts the translation from the source, which is the thesis's </s><s> or XLM-R's own </s></s>",
        choices=("thesis", "pretrained"),
    )
    framed_up_to: Optional[int] = option(
        None, "read a pair inside a fixed sentence if its source has at most this many subwords", least=1, tunable=True
    )
    unscaled_states: bool = option(False, "centre XLM-R's states, and do not give each dimension the same spread")
    estimator: str = option(
        "layered",
        "the layers above XLM-R, which are the thesis's ReLU layers and fusion, or one tanh layer for each head",
        choices=("layered", "plain"),
    )
    top_layers: Optional[int] = option(
        None, "how many of XLM-R's top layers are averaged (default: the upper half)", least=1
    )
    pooling: str = option("cls,mt", f"parts of the sentence vector, with commas between: {', '.join(POOLS)}")
    fusion: Optional[str] = option(
        None, "where the sentence features join: bottleneck, wide or residual (default: bottleneck)"
    )
    estimator_width: Optional[int] = option(
        None, f"width of the layers above XLM-R (default: XLM-R's own, and at most {LORA_WIDTH} with LoRA)", least=1
    )
    bottleneck_ratio: float = option(
        5.0, "how many times narrower the layer is that the features join; 1 is a wide layer", least=1
    )
    aligned_source: bool = option(False, "build each source word's verdict on those of the MT words aligned to it")
    error_discount: Optional[float] = option(
        None, "how strongly the errors that the model expects lower its quality, such as 0.03", least=0, tunable=True
    )
    encoder_dropout: Optional[float] = option(
        None, "dropout inside XLM-R (default: its own, 0.1)", least=0, below=1, tunable=True
    )
    evidence_dropout: float = option(
        0.5, "share of training rows that lose their optional views", least=0, below=1, tunable=True
    )
    head_dropout: float = option(0.1, "dropout after the shared layer", least=0, below=1, tunable=True)
    train_embeddings: bool = option(False, "train XLM-R's embeddings too", tunable=True)
    encoder_lora_rank: Optional[int] = option(
        None, "train LoRA adapters of this rank, and leave XLM-R's own weights alone", least=1
    )
    encoder_lora_layers: Optional[int] = option(
        None, "how many of XLM-R's top layers get those adapters (default: all)", least=1
    )
    storage: str = option(
        "auto",
        "whether a model folder stores frozen pretrained models or refers to them (auto refers if XLM-R has LoRA)",
        choices=("auto", "stored", "referenced"),
        tunable=True,
    )


@dataclass
class DefaultsOptions:
    """How the trained model scores unless it is told otherwise. An unset one is that of the model it starts from."""

    accept_from: Optional[float] = option(
        None, f"the lowest quality, of 100, that the model accepts (default: {USUAL_ACCEPT_FROM:g})", least=0, below=100
    )
    default_precision: Optional[str] = option(
        None, "the number format that the model scores in (default: auto)", choices=PRECISIONS
    )
    splits_long: Optional[bool] = option(None, "the model scores a segment that is too long in parts (default: false)")


@dataclass
class RuntimeOptions:
    """How the work is done. These change scores by rounding at most, and are not saved."""

    precision: str = option(
        "auto",
        "number format of matrix products (auto is int8 for a shipped model on an x86 CPU, "
        "else bf16 where the processor has it, else fp32)",
        choices=PRECISIONS,
    )
    no_cache: bool = option(False, "neither read nor write the cache of scores, traces and int8 weights")
    cache_dir: Optional[str] = option(None, "folder of the cache (default: $JOINT_QE_CACHE, else ~/.cache/joint-qe)")
    token_budget: Optional[int] = option(
        None, "most NMT tokens, over all passes, to compute at once (default: by device)", least=1
    )


@dataclass
class LossOptions:
    """What training minimises."""

    score_weight: float = option(0.3, "weight of the scores' losses against the tags'", least=0)
    ranking_weight: float = option(
        0.0, "weight of a loss on the order of the rows in a group, which needs task.groups", least=0
    )
    mt_bad_weight: float = option(tag_heads()["mt"].bad_weight, "weight of a BAD MT word against an OK one", least=1e-3)
    gap_bad_weight: float = option(tag_heads()["gap"].bad_weight, "weight of a BAD gap against an OK one", least=1e-3)
    src_bad_weight: float = option(
        tag_heads()["src"].bad_weight, "weight of a BAD source word against an OK one", least=1e-3
    )
    translation_weight: float = option(
        0.0, "weight of a translation loss on post-edits, for an NMT model that trains", least=0
    )


@dataclass
class ForestOptions:
    """What a random forest learns."""

    label: Optional[str] = option(
        None, "the label to learn (default: the first that rows have)", choices=QUALITY_LABELS
    )
    trees: int = option(300, "trees in the forest", least=1)
    forest_seed: int = option(1, "seed of the trees and of any embeddings", least=0, below=2**32)


@dataclass
class CalibrationOptions:
    """What a calibration guarantees. Saved with it."""

    label: str = option("da_raw", "the label to calibrate to", choices=CALIBRATION_LABELS)
    cutoff: Optional[float] = option(
        None, "a segment is bad under this rating, or over this HTER (default: 70 of 100, or 0.3 for hter)"
    )
    risk: float = option(0.1, "greatest share of accepted segments that may be bad", least=1e-6, below=1)
    confidence: float = option(0.9, "chance that this holds", least=0.5, below=1)
    coverage: float = option(0.9, "share of labels that the intervals hold", least=0.01, below=1)


@dataclass
class ServerOptions:
    """Where the server listens, and its limits."""

    host: str = option("127.0.0.1", "the address to listen on; any but loopback needs an API key")
    port: int = option(8000, "0 takes any free one", least=0, below=65536)
    no_api_key: bool = option(False, "let anyone who can reach --host use the server")
    max_body_mb: float = option(10.0, "the largest request, in megabytes", least=0.001)
    max_rows: int = option(10_000, "the most rows in a request", least=1)
    max_queue: int = option(64, "the most requests in progress", least=1)
    read_timeout: float = option(20.0, "the seconds after which a client that has stalled is dropped", least=0.1)


@dataclass
class WmtOptions:
    """What a WMT submission holds."""

    wmt_year: int = option(2023, "the task's year, which sets the header", least=2020, below=2025)
    wmt_level: str = option(
        "score",
        "the figure, the tags or the error spans to submit",
        choices=("score", *QUALITY_LABELS, "mt", "gap", "src", "spans"),
    )
    wmt_method: str = option("joint-qe", "the name of your method")
    wmt_rating: Optional[str] = option(
        None, "for WMT24's sentence scores, if the language pair does not tell", choices=("DA", "MQM")
    )
