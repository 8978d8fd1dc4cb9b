"""Which row of an edited copy of a file is the post-edit of which row of the original."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

from joint_qe.language_pairs import pairs_agree
from joint_qe.records import Segment
from joint_qe.units import Unit

_WITHOUT_IDS = ("po", "srt", "vtt")
"""Their rows are named by a position or a time, which an edit may change."""
_POSITION = re.compile(r"(?:(?P<sheet>.*)!)?(?P<number>[0-9]{1,12})")


def post_edits(units: Sequence[Unit], copies: Sequence[Unit], kind: str) -> list[str | None]:
    """For each original, the edited text of the row with its key, or None. `kind` names the files' format."""
    originals, edited = [unit.segment for unit in units], [unit.segment for unit in copies]
    has_ids = kind not in _WITHOUT_IDS and not _are_renumbered(originals, edited)
    langs = dict.fromkeys(segment.lang for segment in originals)
    same_lang = {lang: _same_among(lang, list(langs)) for lang in {segment.lang for segment in edited}}

    def key(unit: Unit, lang: str | None) -> Hashable:
        # A plural form's key holds its msgid. Its source depends on the translation, which was edited.
        segment, is_form = unit.segment, kind == "po" and unit.constraints.plural
        name = str(segment.id) if has_ids else None
        return name, unit.key if is_form else segment.src, segment.context, segment.system, lang

    keys = [key(own, own.segment.lang) for own in units]
    edited_keys = [key(own, same_lang[own.segment.lang]) for own in copies]
    if keys == edited_keys:
        return [segment.mt for segment in edited]
    before: dict[Hashable, dict[int, str]] = defaultdict(dict)
    after: dict[Hashable, list[str]] = defaultdict(list)
    for row, (own_key, segment) in enumerate(zip(keys, originals, strict=True)):
        before[own_key][row] = segment.mt
    for own_key, segment in zip(edited_keys, edited, strict=True):
        after[own_key].append(segment.mt)
    found = {row: text for own_key, rows in before.items() for row, text in _paired(rows, after[own_key]).items()}
    return [found.get(row) for row in range(len(originals))]


def _paired(originals: dict[int, str], edited: list[str]) -> dict[int, str]:
    """Rows with one key. Unchanged texts pair first, and the rest in order, unless their counts leave that in doubt."""
    left, paired = Counter(edited), {}
    for row, text in originals.items():
        if left[text]:
            left[text] -= 1
            paired[row] = text
    rows = [row for row in originals if row not in paired]
    return paired | (dict(zip(rows, left.elements(), strict=True)) if len(rows) == left.total() else {})


def _same_among(lang: str | None, langs: Sequence[str | None]) -> str | None:
    """An editor may save `de` as `de_DE`, or add the language to a file that had none."""
    agreeing = [other for other in langs if not (lang and other) or pairs_agree(lang, other)]
    return agreeing[0] if lang not in langs and len(agreeing) == 1 else lang


def _are_renumbered(originals: Sequence[Segment], edited: Sequence[Segment]) -> bool:
    """Rows that have no ids are numbered. Once one is added, removed or moved, a number names another source."""
    sources = {str(segment.id): segment.src for segment in originals}
    has_moved = any(sources.get(str(segment.id), segment.src) != segment.src for segment in edited)
    return has_moved and _count_upwards(originals) and _count_upwards(edited)


def _count_upwards(segments: Sequence[Segment]) -> bool:
    positions = [position for segment in segments if (position := _POSITION.fullmatch(str(segment.id)))]
    return len(positions) == len(segments) and all(
        first["sheet"] != second["sheet"] or int(first["number"]) <= int(second["number"])
        for first, second in pairwise(positions)
    )
