"""How alike several translations of one source are."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations
from types import SimpleNamespace

from joint_qe.text.words import split_words

# With no synonyms, nltk's Meteor needs no WordNet download.
_NO_SYNONYMS = SimpleNamespace(synsets=lambda word: [])


@cache
def _stemmer() -> SimpleNamespace:
    from nltk.stem.porter import PorterStemmer

    return SimpleNamespace(stem=lru_cache(maxsize=1 << 16)(PorterStemmer().stem))


def mean_pairwise_meteor(translations: Sequence[str]) -> float:
    """The mean over unordered pairs, each distinct pair computed once.

    Identical translations count as 1, where Meteor's fragmentation penalty would give them less.
    Meteor is not quite symmetric, so the one that sorts first is the reference.
    """
    from nltk.translate.meteor_score import single_meteor_score

    if len(translations) < 2:
        return 1.0
    counts = Counter(translations)
    words = {text: [text[start:end] for start, end in split_words(text)] for text in counts}
    total = sum(count * (count - 1) / 2 for count in counts.values())
    for first, second in combinations(sorted(counts), 2):
        similarity = single_meteor_score(
            words[first], words[second], stemmer=_stemmer(), wordnet=_NO_SYNONYMS, alpha=0.5, beta=0.2, gamma=0.6
        )
        total += counts[first] * counts[second] * similarity
    return total / (len(translations) * (len(translations) - 1) / 2)
