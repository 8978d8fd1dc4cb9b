"""Keeps each document in one split, since several systems translate the same source."""

import hashlib


def split_of(document: str, valid_share: float, test_share: float = 0.0) -> str:
    """The same for a document on every machine, whichever other documents there are."""
    place = int.from_bytes(hashlib.sha256(document.encode()).digest()[:8]) / 2**64
    return "valid" if place < valid_share else "test" if place < valid_share + test_share else "train"
