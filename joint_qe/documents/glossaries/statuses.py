"""The words with which a glossary allows a term or rules it out."""

import re

_BAN = re.compile(
    r"(?:deprecated|superseded|not.?recommended|obsolete|forbidden|prohibited|banned|rejected|disallowed|blacklisted"
    r"|not.?allowed|not.?approved|inactive|do.?not.?use|don.t.use|avoid|non.?term"
    r"|verboten|veraltet|abgelehnt|gesperrt|nicht.verwenden|interdit|prohibido)"
    r"(?:.?term)?(?:-admn-sts)?\b",
    re.IGNORECASE,
)
_ALLOWS = re.compile(
    r"(?:preferred|admitted|approved|allowed|accepted|recommended|standard(?:ized)?|confirmed|verified|validated|valid"
    r"|reviewed|translated|active|current|final(?:ized)?|ok|use|yes|new|draft|proposed|pending|legal|regulated"
    r"|freigegeben|bevorzugt|erlaubt|zugelassen|approuvé|validé|aprobado)"
    r"(?:.?term)?(?:-admn-sts)?",
    re.IGNORECASE,
)
_YES = ("true", "yes", "y", "x", "1", "ja", "wahr", "oui", "vrai", "sí", "sì", "sim", "да", "はい", "是", "✓", "✔")
_NO = ("false", "no", "n", "0", "nein", "falsch", "non", "faux")
_SET_ASIDE = re.compile("not.?approved|inactive", re.IGNORECASE)


def bans(status: str, is_whole: bool = False) -> bool:
    """Whether a status such as `deprecatedTerm-admn-sts` rules a term out. Unless `is_whole`, a reason may follow."""
    return bool((_BAN.fullmatch if is_whole else _BAN.match)(status.strip()))


def forbids(status: str) -> bool:
    """Whether a ban makes the term an error. One that is only inactive, or not approved yet, is not."""
    return bans(status) and not _SET_ASIDE.match(status.strip())


def allows(status: str) -> bool:
    """No list of bans is complete, so a status that is neither this nor a ban must be refused."""
    return bool(_ALLOWS.fullmatch(status.strip()))


def is_yes(value: str) -> bool:
    return value.strip().casefold() in _YES


def is_no(value: str) -> bool:
    return value.strip().casefold() in _NO
