"""Expert MQM ratings, as published: Google's TSV files (Freitag et al. 2021) and Bio MQM (Zouhar et al. 2024)."""

import json
import lzma
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from statistics import fmean
from typing import NamedTuple

import regex

from joint_qe.errors import JointQeError, first_line, located
from joint_qe.records import ErrorSpan, Example, Labels, Segment
from joint_qe.training.datasets.archives import Archive
from joint_qe.training.datasets.scale import PENALTIES, quality_of_penalty
from joint_qe.training.datasets.splitting import split_of

_HINT = "clone github.com/google/wmt-mqm-human-evaluation or github.com/amazon-science/bio-mqm-dataset"
_GOOGLE_NAME = regex.compile(r"mqm_.*_([a-z]{2})([a-z]{2})\.tsv(\.xz)?")
_BIO_FOLDER = regex.compile(r"([a-z]{2})2([a-z]{2})")
_GOOGLE_COLUMNS = ("system", "doc", "seg_id", "rater", "source", "target", "category", "severity")
_PUNCTUATION_PENALTY, _NON_TRANSLATION_PENALTY = 0.1, 25.0
_VALID_SHARE = 0.06
_RATER_PRIOR_ROWS = 50


class Key(NamedTuple):
    """One system's translation of one segment. `collection` is one file of Google's, or one pair of Bio MQM."""

    collection: str
    lang: str
    doc: str
    segment: str
    system: str


@dataclass
class Rating:
    """What one rater found in one translation. Each span comes with the text that it was marked in."""

    texts: list[tuple[str, str]] = field(default_factory=list)
    spans: list[tuple[ErrorSpan, str]] = field(default_factory=list)
    penalty: float = 0.0

    def add(self, severity: str, category: str, span: tuple[str, int, int] | None) -> None:
        """`span` is a side, a start and an end in the last texts. A fault of the source is not the system's."""
        severity, category = severity.lower(), category.lower()
        if severity in ("no-error", "neutral") or category.startswith("source"):
            return
        if severity not in PENALTIES:
            raise JointQeError(f"the severity is {severity!r:.30}; write {', '.join(PENALTIES)}, neutral or no-error")
        if category.startswith("non-translation"):
            self.penalty += _NON_TRANSLATION_PENALTY
        elif severity == "minor" and category.endswith("punctuation"):
            self.penalty += _PUNCTUATION_PENALTY
        else:
            self.penalty += PENALTIES[severity]
        if span and (span[0] == "mt" or category.endswith("omission")):
            side, start, end = span
            self.spans.append((ErrorSpan(start, end, severity, side), self.texts[-1][side == "mt"]))


Ratings = dict[Key, dict[str, Rating]]
"""For each translation, each rater's rating."""


def read_ratings(root: Path) -> Ratings:
    """Every published file at or under `root`. Google's may be xz-compressed, and Bio MQM may be a tar archive."""
    ratings: Ratings = defaultdict(lambda: defaultdict(Rating))
    for path in [root] if root.is_file() else sorted(root.rglob("*")):
        if match := _GOOGLE_NAME.fullmatch(path.name):
            _read_google(path, f"{match[1]}-{match[2]}", ratings)
        elif path.match("bio-mqm*.tar*"):
            for name, content in Archive(path, _HINT).files("*.json"):
                _read_bio(PurePath(path, name), content, ratings)
        elif path.suffix == ".json":
            _read_bio(path, path.read_bytes(), ratings)
    if not ratings:
        raise JointQeError(f"{root} has no MQM ratings, such as mqm_newstest2021_ende.tsv; {_HINT}")
    return ratings


def read_mqm(root: Path) -> dict[str, list[Example]]:
    """The `train` and `valid` splits, by document."""
    ratings = read_ratings(root)
    leniency, sees_omissions = _rater_factors(ratings), _marking_omissions(ratings)
    splits: dict[str, list[Example]] = {"train": [], "valid": []}
    for key, by_rater in ratings.items():
        # Some raters changed the text as they marked it. The commonest text is the system's.
        ((src, mt), _), *_ = Counter(text for rating in by_rater.values() for text in rating.texts).most_common()
        penalty = fmean(rating.penalty * leniency[key.collection, rater] for rater, rating in by_rater.items())
        labels = Labels(
            quality_100=round(quality_of_penalty(penalty), 2),
            error_spans=_spans(by_rater.values(), "mt", mt),
            omission_spans=_spans(by_rater.values(), "src", src) if key.collection in sees_omissions else None,
        )
        segment = Segment(src, mt, id=f"{key.collection}/{key.doc}/{key.segment}", system=key.system, lang=key.lang)
        # Bio MQM numbers each pair's documents from 1, and Google's names are shared by its pairs.
        document = f"{key.collection}/{key.doc}" if key.collection.startswith("bio") else key.doc
        splits[split_of(document, _VALID_SHARE)].append(Example(segment, labels))
    return splits


def _spans(ratings: Iterable[Rating], side: str, text: str) -> list[ErrorSpan] | None:
    """All the raters' spans. None if any was marked in another text, and so cannot be placed."""
    marked = [(span, own) for rating in ratings for span, own in rating.spans if span.side == side]
    if any(own[: span.end] != text[: span.end] or not 0 <= span.start <= span.end <= len(text) for span, own in marked):
        return None
    return sorted({span for span, _ in marked}, key=lambda span: (span.start, span.end, span.severity))


def _rater_factors(ratings: Ratings) -> dict[tuple[str, str], float]:
    """What makes each rater's mean penalty that of the collection. A rater with few rows is changed little."""
    penalties: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for key, by_rater in ratings.items():
        for rater, rating in by_rater.items():
            penalties[key.collection][rater].append(rating.penalty)
    factors = {}
    for collection, raters in penalties.items():
        mean = fmean(penalty for own in raters.values() for penalty in own)
        for rater, own in raters.items():
            factors[collection, rater] = mean / fmean([*own, *[mean] * _RATER_PRIOR_ROWS]) if mean else 1.0
    return factors


def _marking_omissions(ratings: Ratings) -> set[str]:
    """In 2020 raters could not mark the source, so there a row without a source span may still lack something."""
    return {
        key.collection
        for key, by_rater in ratings.items()
        if any(span.side == "src" for rating in by_rater.values() for span, _ in rating.spans)
    }


def _read_google(path: Path, lang: str, ratings: Ratings) -> None:
    """A line for each error, unquoted, in which `<v>` and `</v>` mark the span."""
    try:
        content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        header, *lines = (line.removesuffix("\r").split("\t") for line in content.decode("utf-8-sig").split("\n"))
    except (lzma.LZMAError, UnicodeError) as error:
        raise JointQeError(f"{path}: cannot read it ({first_line(error):.80}); get it again") from None
    collection = path.name.partition(".")[0].removeprefix("mqm_")
    for number, cells in enumerate(lines, 2):
        if cells == [""]:
            continue
        with located(f"{path}, line {number}"):
            row = dict(zip(header, cells, strict=False))
            if missing := [name for name in _GOOGLE_COLUMNS if name not in row]:
                raise JointQeError(f"it has no {missing[0]}; give the columns {', '.join(_GOOGLE_COLUMNS)}")
            (src, src_span), (mt, mt_span) = _unmarked(row["source"]), _unmarked(row["target"])
            rating = ratings[Key(collection, lang, row["doc"], row["seg_id"], row["system"])][row["rater"]]
            rating.texts.append((src, mt))
            span = ("mt", *mt_span) if mt_span else ("src", *src_span) if src_span else None
            rating.add(row["severity"], row["category"], span)


def _unmarked(text: str) -> tuple[str, tuple[int, int] | None]:
    """A mark that is never closed runs to the end."""
    before, is_marked, rest = text.partition("<v>")
    inside, _, after = rest.partition("</v>")
    return before + inside + after, (len(before), len(before) + len(inside)) if is_marked else None


def _read_bio(path: PurePath, content: bytes, ratings: Ratings) -> None:
    """A JSON list for each system, in a folder such as `en2de`. Other JSON files are passed over."""
    if not (match := _BIO_FOLDER.fullmatch(path.parent.name)):
        return
    lang = f"{match[1]}-{match[2]}"
    try:
        for row in json.loads(content):
            key = Key(f"bio_{match[1]}{match[2]}", lang, row["DOC_ID"], row["SEG_ID"], path.stem)
            rating = ratings[key][row["Annotator_ID"]]
            rating.texts.append((row["source"], row["target"]))
            with located(f"{path}, segment {row['SEG_ID']} of {row['DOC_ID']}"):
                for side, error in _bio_errors(row["source_errors"], row["target_errors"]):
                    category = f"{error['error_category']}/{error['error_subcategory']}"
                    rating.add(error["severity"], category, (side, error["startIndex"], error["endIndex"] + 1))
    except (ValueError, KeyError, TypeError) as error:
        raise JointQeError(f"{path}: this is not a Bio MQM file ({first_line(error):.80}); get it again") from None


def _bio_errors(in_source: Sequence[dict], in_target: Sequence[dict]) -> Iterator[tuple[str, dict]]:
    yield from (("src", error) for error in in_source)
    yield from (("mt", error) for error in in_target)
