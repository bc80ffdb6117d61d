"""Dawid and Skene's model: every annotator has a confusion table, learned along with the true labels by EM.

A crowd's long tail casts too few votes to fill a table. So each table is drawn towards one made from the annotator's
overall accuracy and the crowd's usual confusions, and that accuracy towards the crowd's. An item's true label is
taken to be one that somebody gave it, so the work does not grow with the number of labels.
"""

import numpy as np
from scipy.sparse import csr_array

from corpus_assets.labeling.coefficients import Codes, Numbers, tally

_ROUNDS, _SETTLED = 100, 1e-5
# How many votes each pull is worth. That on a table is worth one more for each label, as there is more to learn.
_PULL = 5.0


def posterior(item: Codes, annotator: Codes, label: Codes, counts: csr_array) -> Numbers:
    """The probability of each candidate: each label of each item, in the order of the entries of `counts`."""
    size, totals, widths = counts.shape[1], counts.sum(axis=1), np.diff(counts.indptr)
    starts, truth = counts.indptr[:-1], counts.indices
    belief: Numbers = counts.data / np.repeat(totals, widths)
    if (widths == 1).all():
        return belief
    # Every vote beside every candidate of its item. A lone vote says nothing of who is right.
    spread = np.where(totals > 1, widths, 0)[item]
    vote = np.repeat(np.arange(len(item)), spread)
    candidate = starts[item[vote]] + np.arange(len(vote)) - (np.cumsum(spread) - spread)[vote]
    cells, cell = np.unique((annotator[vote] * size + truth[candidate]) * size + label[vote], return_inverse=True)
    ballots = tally(candidate, cell, (len(belief), len(cells)))
    who, true, said = cells // size**2, cells // size % size, cells % size
    table_row, right = np.unique(cells // size, return_inverse=True)[1], true == said
    for _ in range(_ROUNDS):
        seen = ballots.T @ belief
        crowd = np.bincount(true * size + said, seen, size**2).reshape(size, size) + 1 / size
        hits = np.bincount(who, seen * right) + _PULL * np.trace(crowd) / crowd.sum()
        accuracy = (hits / (np.bincount(who, seen) + _PULL))[who]
        np.fill_diagonal(crowd, 0)
        usual = np.where(right, accuracy, (1 - accuracy) * crowd[true, said] / crowd.sum(axis=1)[true])
        table = (seen + (_PULL + size) * usual) / (np.bincount(table_row, seen)[table_row] + _PULL + size)
        logs = ballots @ np.log(table) + np.log(np.bincount(truth, belief, size) + 1)[truth]
        odds = np.exp(logs - np.repeat(np.maximum.reduceat(logs, starts), widths))
        before, belief = belief, odds / np.repeat(np.add.reduceat(odds, starts), widths)
        if np.abs(belief - before).sum() < _SETTLED * len(starts):
            break
    return belief
