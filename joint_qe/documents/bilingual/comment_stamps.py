"""The id and the date that Trados and memoQ want on each comment."""

import re
import uuid
from datetime import UTC, datetime

from joint_qe.documents.notes import AUTHOR


def comment_id(*parts: object) -> str:
    """The same comment in the same place has the same id, so a later run can keep its date."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, ascii((AUTHOR, *parts))))


def comment_date(earlier: str | None) -> str:
    """The earlier one, unless it would need escaping."""
    if earlier and re.fullmatch("[0-9TZ:.+-]+", earlier):
        return earlier
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
