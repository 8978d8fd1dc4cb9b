"""A long pair as aligned groups of sentences, by their lengths (Gale and Church 1993)."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import regex

from joint_qe.text.batching import Side

_CLOSERS = r"""["'’”“»«)\]」』）]*"""
# A run of marks always matches, and the `gap` says whether it ends a sentence. One that failed would be tried again
# from each of its marks.
_END = regex.compile(
    rf"(?:(?<!\b\p{{Lu}}\p{{Ll}}?|\bMrs|\b\d\d?)\.|[!?…؟۔।॥։።។])++{_CLOSERS}(?P<gap>\s+(?!\p{{Ll}}))?"
    rf"|[。！？]++{_CLOSERS}(?P<gap>\s*)"
)
_LONGEST = 120
"""Words. Two such sentences from each side fit in XLM-R."""
_MANY, _TINY, _JOINED = 100, 8, 60
"""Many sentences of a few characters each are a list or noise. They are joined, as each costs a model's run."""
_PRIORS = {(1, 1): 0.89, (2, 1): 0.045, (1, 2): 0.045, (1, 0): 0.005, (0, 1): 0.005, (3, 1): 0.003, (1, 3): 0.003}
_STEPS = sorted(_PRIORS, reverse=True)
"""In this order, a tie goes to the step that begins earliest."""
_VARIANCE, _BAND = 6.8, 25


def sentences(side: Side) -> list[range]:
    """Each sentence's words, by position. One that is too long is cut into equal parts."""
    ends = {match.end() for match in _END.finditer(side.text) if match["gap"] is not None}
    cuts = [place for place, (start, _) in enumerate(side.spans) if start in ends]
    if len(cuts) > max(_MANY, len(side.text) / _TINY):
        cuts = list({side.spans[cut][0] // _JOINED: cut for cut in cuts}.values())
    found = []
    for start, stop in pairwise(sorted({0, *cuts, len(side.spans)})):
        step = math.ceil((stop - start) / math.ceil((stop - start) / _LONGEST))
        found += [range(first, min(first + step, stop)) for first in range(start, stop, step)]
    return found


def aligned_groups(src: Side, mt: Side) -> Iterator[tuple[range, range]]:
    """The words of each group's source and translation. One of the two is empty where the other has no match."""
    sides = [(side, sentences(side)) for side in (src, mt)]
    lengths = [[side.spans[s[-1]][1] - side.spans[s[0]][0] for s in own] for side, own in sides]
    src_edges, mt_edges = ([0, *(sentence.stop for sentence in own)] for _, own in sides)
    for (i, j), (next_i, next_j) in pairwise(_best_path(*lengths)):
        yield range(src_edges[i], src_edges[next_i]), range(mt_edges[j], mt_edges[next_j])


def _best_path(src: Sequence[int], mt: Sequence[int]) -> list[tuple[int, int]]:
    """How many sentences of each side are used up after each group."""
    ratio = sum(src) / (sum(mt) or 1) or 1
    src_totals, mt_totals = [0, *accumulate(src)], [0, *accumulate(ratio * length for length in mt)]
    slope, reach = len(mt) / max(len(src), 1), _BAND + len(mt) // max(len(src), 1)
    totals: list[dict[int, float]] = []
    steps: list[dict[int, tuple[int, int]]] = []
    for i in range(len(src) + 1):
        totals.append({} if i else {0: 0.0})
        steps.append({})
        ways = [(step, totals[i - a], src_totals[i] - src_totals[i - a]) for step in _STEPS if (a := step[0]) <= i]
        for j in range(max(round(i * slope) - reach, 0), min(round(i * slope) + reach, len(mt)) + 1):
            least = math.inf
            for step, earlier, src_length in ways:
                if (total := earlier.get(j - step[1], math.inf)) < least:
                    total += _cost(src_length, mt_totals[j] - mt_totals[j - step[1]], _PRIORS[step])
                    if total < least:
                        least = totals[i][j] = total
                        steps[i][j] = step
    path = [(len(src), len(mt))]
    while path[-1] != (0, 0):
        i, j = path[-1]
        path.append((i - steps[i][j][0], j - steps[i][j][1]))
    return path[::-1]


def _cost(src_length: float, mt_length: float, prior: float) -> float:
    if not (src_length and mt_length):  # a long sentence is no harder to leave out than a short one
        return 3 - math.log(prior)
    deviations = abs(src_length - mt_length) / math.sqrt(_VARIANCE * (src_length + mt_length) / 2)
    return -math.log(prior * max(math.erfc(deviations / math.sqrt(2)), 1e-30))
