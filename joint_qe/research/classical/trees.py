"""scikit-learn's random forest: the search for one, and its trees as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_GRID = {"min_samples_leaf": [3, 10, 30], "max_features": [0.25, 0.5]}
_SEARCH_TREES = 40
_SEARCH_FOLDS = 3


@dataclass(frozen=True)
class Trees:
    """Every tree's nodes end to end. A leaf is both its own children."""

    roots: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, forest: Any) -> "Trees":
        trees = [estimator.tree_ for estimator in forest.estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            both = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(both < 0, np.arange(tree.node_count)[:, None], both))
        return cls(
            roots,
            np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate(children).astype(np.int32),
            np.concatenate([tree.value[:, 0, 0] for tree in trees]),
        )

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """As scikit-learn does, to the last bit: features in fp32, and the trees added in order."""
        rows, places = rows.astype(np.float32), np.arange(len(rows))[:, None]
        nodes, earlier = np.tile(self.roots, (len(rows), 1)), None
        while earlier is None or (nodes != earlier).any():
            goes_right = rows[places, self.features[nodes]] > self.thresholds[nodes]
            nodes, earlier = self.children[nodes, goes_right.astype(int)], nodes
        return self.values[nodes].cumsum(1)[:, -1] / len(self.roots)


def search_forest(rows: np.ndarray, labels: np.ndarray, sources: Sequence[str], trees: int, seed: int) -> Any:
    """The fitted forest with the settings that cross-validate best. Rows of one source share a fold."""
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.model_selection import GridSearchCV, GroupKFold

    forest = RandomForestRegressor(min(trees, _SEARCH_TREES), random_state=seed, n_jobs=-1)
    search = GridSearchCV(forest, _GRID, scoring="neg_mean_squared_error", cv=GroupKFold(_SEARCH_FOLDS), refit=False)
    search.fit(rows, labels, groups=np.unique(np.array(sources, object), return_inverse=True)[1])
    return forest.set_params(n_estimators=trees, **search.best_params_).fit(rows, labels).set_params(n_jobs=1)
