"""Words and their character spans, and the one mapping from subwords to words."""

import html
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import regex

from joint_qe.records import Span

# Scripts without spaces have no words to find, so each of their characters is a unit to tag.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]"
_JOINER = r"[\u00ad\u2060]+|['\u2019-]|(?<=\d)[.,](?=\d)"
_WORD = regex.compile(
    rf"{_LETTER}(?:[{_LETTER}\p{{M}}\u200c\u200d]|(?:{_JOINER})(?={_LETTER}))*"
    r"|\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})"  # for each flag of a row, \X would count all before it
    r"|(?![\s\x1c-\x1f\p{Cf}])\X",
    regex.VERSION1,
)
_HAS_UNSPACED = regex.compile(f"[{UNSPACED}]")
_BETWEEN_SPACES = regex.compile(r"[^\s\x1c-\x1f]+")  # as str.split() does
_PILE_OF_MARKS = regex.compile(r"(?<=\p{M}{30})(\p{M}{30})")
_MATCHED_AT_ONCE, _WINDOW, _MOST_MATCHED = 500, 100, 5000
"""Letters. No model reads further than the last."""
_MARKERS = regex.compile(r"@@$|</w>$|▁|^@(?=[-,.]@$)|(?<=^@[-,.])@$")


def split_words(text: str, pretokenized: bool = False) -> list[Span]:
    """Find the words. Punctuation that is not inside one is a word too, unless the text is already tokenised."""
    return [match.span() for match in (_BETWEEN_SPACES if pretokenized else _WORD).finditer(text)]


def composed(text: str) -> str:
    """In NFC. Putting marks in order takes quadratic time, so a pile that no language has is taken in parts."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return "".join(unicodedata.normalize("NFC", part) for part in _PILE_OF_MARKS.split(text))


def is_unspaced(text: str) -> bool:
    """Whether it has letters of a script that is written without spaces."""
    return bool(_HAS_UNSPACED.search(text))


def lay_words(text: str, words: Sequence[str]) -> list[Span] | None:
    """Find tokenised words in raw text, ignoring case and spacing. None if anything else differs."""
    letters, origins = _letters(text)
    spellings = [_letters(word)[0] for word in words]
    if "".join(spellings) != letters or not all(spellings):
        return None
    spans: list[Span] = []
    start = 0
    for spelling in spellings:
        end = start + len(spelling)
        if spans and origins[start] < spans[-1][1]:  # one character, such as "…", became several words
            return None
        spans.append((origins[start], origins[end - 1] + 1))
        start = end
    return spans


def join_subwords(text: str) -> str:
    """Undo SentencePiece or BPE, if the text shows either."""
    return text.replace(" ", "").replace("▁", " ").strip() if "▁" in text else regex.sub(r"@@( |$)", "", text)


def lay_subwords(text: str, subwords: Sequence[str]) -> list[Span | None]:
    """Find BPE or SentencePiece subwords in raw text. Those that it does not hold get None.

    An empty subword stands for the first bytes of the character that follows it.
    """
    letters, origins = _letters(text)
    # A Moses escape may be split over subwords, so it is undone on their joined text.
    stripped = [_MARKERS.sub("", subword) for subword in subwords]
    owners = [index for index, subword in enumerate(stripped) for _ in subword]
    spelled, spelled_by = "", []
    for match in regex.finditer(r"&(?:amp|lt|gt|apos|quot|#\d\d\d?);|.", "".join(stripped), regex.DOTALL):
        part = _letters(html.unescape(match[0]))[0]
        spelled += part
        spelled_by += [set(owners[match.start() : match.end()])] * len(part)

    blocks: Sequence[tuple[int, int, int]] = [(0, 0, len(letters))]
    if spelled != letters:
        blocks = list(_matching_blocks(spelled[:_MOST_MATCHED], letters[:_MOST_MATCHED]))
    spans: list[Span | None] = [None] * len(subwords)
    for in_spelled, in_text, size in blocks:
        for offset in range(size):
            origin = origins[in_text + offset]
            for owner in spelled_by[in_spelled + offset]:
                known = spans[owner]
                spans[owner] = (known[0] if known else origin, origin + 1)
    for index in reversed(range(len(spans) - 1)):
        if not subwords[index] and (following := spans[index + 1]):
            spans[index] = (following[0], following[0] + 1)
    return spans


def _matching_blocks(first: str, second: str) -> Iterator[tuple[int, int, int]]:
    """Where each common stretch begins in both, and its size. difflib may take cubic time, so it gets windows."""
    i = j = 0
    while max(len(first) - i, len(second) - j) > _MATCHED_AT_ONCE and i < len(first) and j < len(second):
        blocks = _common(first[i : i + _WINDOW], second[j : j + _WINDOW])
        # A block near a window's end may belong with text beyond it.
        blocks = [block for block in blocks if min(block[:2]) < _WINDOW // 2] or blocks[:1]
        yield from ((i + in_first, j + in_second, size) for in_first, in_second, size in blocks)
        in_first, in_second, size = blocks[-1] if blocks else (_WINDOW, _WINDOW, 0)
        i, j = i + in_first + size, j + in_second + size
    yield from ((i + in_first, j + in_second, size) for in_first, in_second, size in _common(first[i:], second[j:]))


def _common(first: str, second: str) -> Sequence[tuple[int, int, int]]:
    return SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()[:-1]


def subwords_of_words(words: Sequence[Span], subwords: Sequence[Span | None]) -> list[list[int]]:
    """For each word, the positions of the subwords that overlap it."""
    ends = [end for _, end in words]
    members: list[list[int]] = [[] for _ in words]
    for position, span in enumerate(subwords):
        if span is None:
            continue
        word = bisect_right(ends, span[0])
        while word < len(words) and words[word][0] < span[1]:
            members[word].append(position)
            word += 1
    return members


def _letters(text: str) -> tuple[str, list[int]]:
    """The text without case, spacing and Unicode variation, and where each letter came from."""
    pairs = [
        (letter, index)
        for index, character in enumerate(text)
        for letter in unicodedata.normalize("NFKD", character).casefold()
        if not letter.isspace()
    ]
    return "".join(letter for letter, _ in pairs), [index for _, index in pairs]
