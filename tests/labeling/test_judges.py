"""Our statistics beside other projects'."""

from itertools import combinations

import numpy as np
import pytest

from tests.labeling.crowds import crowd, figures, task_of

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("seed", range(5))]


def grid(rows):
    """Annotators by items, with NaN for no vote."""
    table = np.full((1 + max(int(row[1][9:]) for row in rows), 1 + max(int(row[0][1:]) for row in rows)), np.nan)
    for item, annotator, label in rows:
        table[int(annotator[9:]), int(item[1:])] = int(label[1:])
    return table


def test_each_pairs_kappa_and_interval_equal_scikit_learns_and_statsmodels(shop, seed):
    from sklearn.metrics import cohen_kappa_score, confusion_matrix
    from statsmodels.stats.inter_rater import cohens_kappa

    rows, _ = crowd(seed, labels=2 + seed, skills=(0.9, 0.8, 0.5, 0.7), per_item=3)
    task, votes = task_of(shop, rows), grid(rows)
    pairs = task.table("agreement_by").filter(scope="pair").to_dicts()
    for pair, both in zip(pairs, combinations(range(4), 2), strict=True):
        first, second = votes[list(both)][:, ~np.isnan(votes[list(both)]).any(axis=0)]
        theirs = cohens_kappa(confusion_matrix(first, second))
        assert pair["value"] == pytest.approx(cohen_kappa_score(first, second), abs=1e-10)
        assert (pair["low"], pair["high"]) == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=1e-10)
    assert figures(task)["cohen_kappa"]["value"] == pytest.approx(np.mean([pair["value"] for pair in pairs]))


def test_fleiss_kappa_equals_statsmodels(shop, seed):
    from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

    rows, _ = crowd(seed, labels=2 + seed, skills=(0.9, 0.8, 0.5, 0.7, 0.95))
    theirs = fleiss_kappa(aggregate_raters(grid(rows).T)[0])
    assert figures(task_of(shop, rows))["fleiss_kappa"]["value"] == pytest.approx(theirs, abs=1e-10)


def test_alpha_with_missing_votes_equals_the_krippendorff_packages(shop, seed):
    from krippendorff import alpha

    rows, _ = crowd(seed, labels=2 + seed, skills=(0.9, 0.8, 0.5, 0.7, 0.95))
    rows = [row for row, lot in zip(rows, np.random.default_rng(seed).random(len(rows)), strict=True) if lot < 0.5]
    task, votes = task_of(shop, rows), grid(rows)
    theirs = alpha(votes, level_of_measurement="nominal")
    assert figures(task)["krippendorff_alpha"]["value"] == pytest.approx(theirs, abs=1e-10)
    theirs = alpha(np.where(np.isnan(votes), np.nan, votes == 1), level_of_measurement="nominal")
    assert figures(task, "label", "c1")["krippendorff_alpha"]["value"] == pytest.approx(theirs, abs=1e-10)
