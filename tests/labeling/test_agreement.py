"""Agreement, the gate, and one label for each item."""

import numpy as np
import pytest

from corpus_assets import CorpusError
from corpus_assets.labeling.coefficients import against_the_rest, pooled, tally
from tests.labeling.crowds import as_csv, crowd, figures, task_of


def two_annotators(both, split, neither=None):
    """Items that both call yes, that they split on each way, and that both call no."""
    said = [("yes", "yes")] * both + [("yes", "no"), ("no", "yes")] * split + [("no", "no")] * (neither or both)
    return [(n, who, label) for n, pair in enumerate(said) for who, label in zip("ab", pair, strict=True)]


def test_a_table_worked_by_hand(shop):
    task = task_of(shop, two_annotators(40, 10))
    found = figures(task)
    assert {name: row["value"] for name, row in found.items()} == pytest.approx(
        {"cohen_kappa": 0.6, "fleiss_kappa": 0.6, "krippendorff_alpha": 1 - 0.4 * 199 / 200}
    )
    cohen = found["cohen_kappa"]
    assert (cohen["raw"], cohen["error"], cohen["band"], cohen["items"]) == (0.8, 0.08, "moderate", 100)
    assert figures(task, "annotator", "a")["cohen_kappa"]["value"] == 0.6
    assert task.table("confusion").filter(label="yes").rows() == [("yes", "no", 20, 0.2), ("yes", "yes", 80, 0.8)]


@pytest.mark.parametrize(("both", "split", "verdict"), [(39, 11, "stop"), (40, 10, "pilot"), (45, 5, "go")])
def test_the_gate_opens_exactly_at_its_bounds(shop, both, split, verdict):
    task = task_of(shop, two_annotators(both, split))
    assert task.table("batches")["verdict", "metric"].rows() == [(verdict, "cohen_kappa")]
    assert task.table("labels")["passed"].any() == (verdict == "go")


@pytest.mark.parametrize(
    "rows",
    [[(n, who, "yes") for n in range(9) for who in "abc"], [(n, "a", n % 2) for n in range(9)], [(1, "a", "")]],
    ids=["one label", "one annotator", "no vote"],
)
def test_undefined_agreement_is_no_pass(shop, rows):
    task = task_of(shop, rows)
    assert task.table("agreement")["value", "band"].rows() == [(None, "undefined")] * 3
    assert not task.table("labels")["passed"].any()
    assert "agreement" in shop.json("labels")["tone"]


def test_intervals_hold_the_true_value_about_95_times_in_100():
    draw, samples, items = np.random.default_rng(0), 1000, 150
    truth = np.repeat(draw.integers(2, size=samples * items), 3)
    counts = tally(np.arange(len(truth)) // 3, truth ^ (draw.random(len(truth)) < 0.15), (samples * items, 2))
    for alpha in (False, True):
        found = pooled(counts, np.arange(samples * items) // items, samples, alpha=alpha)
        assert 0.93 < np.mean(abs(found.value - (1 - 2 * 0.15) ** 2) < 1.96 * found.error) < 0.97


@pytest.mark.parametrize("seed", range(5))
def test_a_labels_alpha_is_that_of_the_votes_for_and_against_it(seed):
    draw = np.random.default_rng(seed)
    item = np.repeat(np.arange(60), draw.integers(2, 6, size=60))
    label = np.where(draw.random(len(item)) < 0.6, item % 4, draw.integers(4, size=len(item)))
    found = against_the_rest(tally(item, label, (60, 4)))
    for one in range(4):
        plain = pooled(tally(item, (label == one).astype(int), (60, 2)), np.zeros(60, int), 1, alpha=True)
        assert (found.value[one], found.error[one]) == pytest.approx((plain.value[0], plain.error[0]))


@pytest.mark.parametrize(("last_skill", "warned"), [(0.98, False), (0.8, True)])
def test_a_week_that_falls_behind_warns(shop, last_skill, warned):
    rows = [
        (*vote, f"2026-03-{2 + 7 * week:02}")
        for week, skill in enumerate((0.98, 0.98, last_skill))
        for vote in crowd(week, skills=(skill,) * 3, first=200 * week)[0]
    ]
    task_of(shop, as_csv(rows, "item,annotator,label,time"))
    found = shop.json("labels")["tone"]
    assert [row["week"] for row in found["by week"]] == ["2026-W10", "2026-W11", "2026-W12"]
    assert any("agreement fell" in warning for warning in found["warnings"]) == warned
    assert any("raw agreement" in warning for warning in found["warnings"]) == (found["batches"][0]["raw"] < 0.85)


@pytest.mark.parametrize("seed", range(3))
def test_dawid_skene_beats_majority_vote_on_uneven_annotators(shop, seed):
    rows, truth = crowd(seed, items=1000, skills=(0.95, 0.9, 0.6, 0.45, 0.35, 0.33, 0.33), per_item=5)
    right = {
        method: sum(
            truth[item] == label for item, label in task_of(shop, rows, method=method).table("labels")[:, :2].rows()
        )
        for method in ("dawid_skene", "majority")
    }
    assert right["dawid_skene"] > right["majority"] + 80


def test_a_tie_waits_for_arbitration_which_overrules_the_votes(shop):
    rows = two_annotators(20, 1)
    labels = task_of(shop, rows).table("labels")
    assert labels.filter("disputed")["item", "withheld"].rows() == [("20", "tie"), ("21", "tie")]
    assert [row["votes"] for row in shop.json("labels", "disputed")["items"]] == ["no ×1, yes ×1"] * 2
    shop.write("rulings.csv", "Item,Label\n20, YES\n21,\n0,no\n")
    labels = task_of(shop, rows, arbitration="rulings.csv").table("labels")
    ruled = labels.filter(decided_by="arbitration")["item", "label", "passed"]
    assert ruled.rows() == [("0", "no", True), ("20", "yes", True)]
    assert labels.filter("disputed")["item"].to_list() == ["21"]


@pytest.mark.parametrize(("row", "cause"), [("0,yse", "2: unknown label `yse`.*`yes`"), ("99,no", "2: nobody voted")])
def test_a_mistyped_ruling_is_refused_with_its_line(shop, row, cause):
    shop.write("rulings.csv", f"item,label\n{row}\n")
    with pytest.raises(CorpusError, match=f"rulings.csv:{cause}"):
        task_of(shop, two_annotators(5, 1), arbitration="rulings.csv").table("labels")


def test_an_item_of_a_failed_batch_is_decided_by_the_batch_that_passed(shop):
    failed = [(item, f"{who}{n}", "maybe", "pilot") for item, who, _ in two_annotators(20, 0) for n in range(3)]
    rows = failed + [(*vote, "again") for vote in two_annotators(20, 0)]
    task = task_of(shop, as_csv(rows, "item,annotator,label,batch"))
    assert task.table("batches")["batch", "verdict", "withheld"].rows() == [
        ("pilot", "undefined", 0),
        ("again", "go", 0),
    ]
    assert set(task.table("labels")["label", "passed"].rows()) == {("yes", True), ("no", True)}
