"""The targets of Markdown's links and images."""

import re
from dataclasses import dataclass

_LINK = re.compile(
    r"""\[(?:[^\[\]]|\[[^\[\]]*+\](?:\([^()]*+\))?)*+\]
    \(\s*+(?P<target>(?:\{\{[^{}()]*+\}\}|\{[^{}()]*+\}|[^\s()\[\]]|\([^\s()]*+\))++)
        (?:\s++(?:"[^"]*+"|'[^']*+'))?\s*+\)""",
    re.VERBOSE,
)
_SIGN_OF_AN_ADDRESS = re.compile(r"[/.#:%{$]")
_SHORTEST_BARE_TARGET = 4


@dataclass(frozen=True)
class Link:
    span: tuple[int, int]
    target: str


def find_links(text: str) -> list[Link]:
    if "](" not in text:
        return []
    return [Link(match.span(), match["target"]) for match in _LINK.finditer(text) if _is_link(match)]


def _is_link(match: re.Match[str]) -> bool:
    """`rows[i](value)` and `[file](s)` are not."""
    if _SIGN_OF_AN_ADDRESS.search(match["target"]):
        return True
    before = match.string[match.start() - 1 : match.start()]
    return len(match["target"]) >= _SHORTEST_BARE_TARGET and not (before.isascii() and before.isalnum())
