"""Characters that XML forbids, and that translation memories have all the same, from Word or from Java."""

import re

_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_REFERENCE = re.compile(rb"&#(x[\da-fA-F]{1,8}|\d{1,8});")
_SURROGATES = re.compile(rb"&#(x[dD][89abAB][\da-fA-F]{2}|5[56]\d{3});&#(x[dD][c-fC-F][\da-fA-F]{2}|5[67]\d{3});")
_HIGH, _LOW = range(0xD800, 0xDC00), range(0xDC00, 0xE000)


def without_controls(content: bytes) -> bytes:
    """Each becomes a space, and two halves of an emoji become one. Nothing moves, so offsets still hold."""
    content = content.translate(bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS)))
    return _REFERENCE.sub(_allowed, _SURROGATES.sub(_joined, content))


def _code(digits: bytes) -> int:
    return int(digits[1:], 16) if digits.startswith(b"x") else int(digits)


def _reference(code: int, size: int) -> bytes:
    return b"&#%0*d;" % (size - len(b"&#;"), code)


def _joined(pair: re.Match[bytes]) -> bytes:
    high, low = _code(pair[1]), _code(pair[2])
    if high not in _HIGH or low not in _LOW:
        return pair[0]
    return _reference(0x10000 + _HIGH.index(high) * len(_LOW) + _LOW.index(low), len(pair[0]))


def _allowed(reference: re.Match[bytes]) -> bytes:
    code = _code(reference[1])
    if not ((code < 32 and code in _CONTROLS) or code in _HIGH or code in _LOW or code in (0xFFFE, 0xFFFF)):
        return reference[0]
    return _reference(ord(" " if len(reference[1]) > 1 else "\t"), len(reference[0]))  # one digit has room for a tab
