"""The seed dictionary that two languages' embeddings are mapped by."""

from collections import Counter
from pathlib import Path

from joint_qe.errors import JointQeError
from joint_qe.files.inputs import read_lines
from joint_qe.research.classical.corpus import Corpus, translation_table
from joint_qe.text.alignment import NULL
from joint_qe.text.batching import Side

Dictionary = list[tuple[str, str]]

_SIZE = 1500


def read_dictionary(path: Path, encoding: str) -> Dictionary:
    pairs = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        words = Side.of(line).text.casefold().split()
        if len(words) == 2:
            pairs.append((words[0], words[1]))
        elif words:
            raise JointQeError(
                f"{path}, line {number}: {len(words)} words; write a source word, a space and its translation"
            )
    return pairs


def induce_dictionary(corpus: Corpus) -> Dictionary:
    """The most frequent source words that are their likeliest translation's likeliest source, by IBM model 1."""
    forward, backward = _likeliest(corpus), _likeliest([(target, source) for source, target in corpus])
    frequent = Counter(word for source, _ in corpus for word in source).most_common()
    return [(word, forward[word]) for word, _ in frequent if backward.get(forward.get(word, NULL)) == word][:_SIZE]


def _likeliest(corpus: Corpus) -> dict[str, str]:
    table = translation_table(corpus)
    order = table.probabilities.argsort(kind="stable")
    best = dict(zip(table.sources[order].tolist(), table.targets[order].tolist(), strict=True))
    return {table.source_words[source]: table.target_words[target] for source, target in best.items() if source}
