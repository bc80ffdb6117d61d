"""Dawid and Skene's model: every annotator has a confusion table, learned along with the true labels by EM.

A crowd's long tail casts too few votes to fill a table. So each table is drawn towards one made from the annotator's
overall accuracy and the crowd's usual confusions, and that accuracy towards the crowd's.
"""

import numpy as np
from scipy.sparse import csr_array

from corpus_assets.labeling.coefficients import Codes, Numbers, tally

_ROUNDS, _SETTLED = 100, 1e-5
# How many votes each pull is worth. That on a table is worth one more for each label, as there is more to learn.
_PULL = 5.0


def posterior(item: Codes, annotator: Codes, label: Codes, counts: csr_array) -> Numbers:
    """The probability of each label for each item."""
    items, size = counts.shape
    # Only the labels that an annotator has used need a column of that annotator's table.
    used, column = np.unique(annotator * size + label, return_inverse=True)
    who, said = np.divmod(used, size)
    ballots = tally(item, column, (items, len(used)))
    totals = counts.sum(axis=1)
    shared = totals > 1  # a lone vote says nothing of who is right
    if size < 2 or not shared.any():
        return np.asarray(counts.toarray() / totals[:, None])
    compared = ballots[shared]
    by_annotator = tally(who, np.arange(len(used)), (who.max() + 1, len(used)))
    by_label = tally(said, np.arange(len(used)), (size, len(used)))
    right = said[:, None] == np.arange(size)
    belief = counts[shared].toarray() / totals[shared, None]
    for _ in range(_ROUNDS):
        seen = compared.T @ belief
        due = by_annotator @ seen
        crowd = by_label @ seen + 1 / size
        accuracy = (by_annotator @ seen[right] + _PULL * np.trace(crowd) / crowd.sum()) / (due.sum(axis=1) + _PULL)
        np.fill_diagonal(crowd, 0)
        usual = np.where(right, accuracy[who, None], (1 - accuracy[who, None]) * (crowd / crowd.sum(axis=0))[said])
        evidence = np.log((seen + (_PULL + size) * usual) / (due[who] + (_PULL + size)))
        prior = np.log(belief.sum(axis=0) + 1)
        before, belief = belief, _normalised(compared @ evidence + prior)
        if np.abs(belief - before).sum() < _SETTLED * len(belief):
            break
    return _normalised(ballots @ evidence + prior)


def _normalised(logs: Numbers) -> Numbers:
    odds = np.ascontiguousarray(logs.T)  # NumPy is slow along a short last axis
    odds = np.exp(odds - odds.max(axis=0))
    return np.asarray((odds / odds.sum(axis=0)).T)
