from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus_assets import CorpusError
from corpus_assets.mixing.interleave import interleave
from corpus_assets.mixing.quotas import Stretch, plan_quotas
from corpus_assets.mixing.targets import normalised
from corpus_assets.recipe.mixtures import Mixture

SIZES = {"web": 900_000, "forum": 100_000, "code": 90_000, "law": 10_000}
PROFILES = {"web": "prose", "forum": "prose", "code": "code", "law": "legal"}


def plan(sizes=SIZES, **keys):
    supply = {(name, ""): size for name, size in sizes.items()}
    quotas = plan_quotas(Mixture(**{"sequence_length": 10} | keys), supply, PROFILES)
    return quotas.table(quotas.expected())


def column(table, name):
    return {domain: round(row[name], 3) for domain, row in table.items()}


@pytest.mark.parametrize("weights", [(0.75, 0.25), ("75%", "25%"), (75, 25), (3, 1)])
def test_weights_are_shares_of_tokens_however_they_are_written(weights):
    table = plan(weights=dict(zip(("web", "code"), weights, strict=True)), tokens="400k")
    assert column(table, "tokens") == {"web": 300_000, "code": 100_000, "forum": 0, "law": 0}
    assert (table["code"]["epochs"], table["web"]["unused"]) == (pytest.approx(10 / 9), 600_000)


@pytest.mark.parametrize("budget", [{"tokens": 200_000}, {"steps": 500, "batch_size": 40}, {"model_size": "10k"}])
def test_a_budget_is_tokens_steps_or_a_model_size(budget):
    assert sum(column(plan(**budget), "tokens").values()) == pytest.approx(200_000, abs=20)


@pytest.mark.parametrize(
    ("keys", "shares"),
    [
        ({"targets": "natural"}, (0.818, 0.091, 0.082, 0.009)),
        ({"targets": "temperature"}, (0.570, 0.190, 0.180, 0.060)),
        ({"targets": "unimax", "max_epochs": 1}, (0.317, 0.317, 0.317, 0.050)),
        ({"targets": "general"}, (0.554, 0.062, 0.308, 0.077)),
        ({"targets": "vertical", "max_epochs": 9, "groups": {"instructions": "forum"}}, (0.545, 0.1, 0.055, 0.3)),
    ],
)
def test_targets_can_be_proposed(keys, shares):
    assert column(plan(tokens=200_000, **keys), "target") == pytest.approx(
        dict(zip(SIZES, shares, strict=True)), abs=2e-3
    )


def test_what_cannot_be_met_is_refused_with_what_would_fit():
    with pytest.raises(CorpusError, match=r"`law`.*30\.00 epochs.*fits is 4\.00%.*`tokens` is 133,330"):
        plan(weights={"web": 70, "law": 30}, tokens="1M")
    assert plan(weights={"web": 96, "law": 4}, tokens="1M")["law"]["epochs"] == 4
    assert plan(weights={"web": 70, "law": 30}, tokens=133_330)["law"]["epochs"] <= 4


def test_with_no_budget_nothing_repeats_and_a_great_waste_is_refused():
    assert max(column(plan(weights={"web": 8, "code": 1}), "epochs").values()) == 1
    with pytest.raises(CorpusError, match=r"`law` limits.*98% of the corpus unused"):
        plan(weights={"web": 1, "law": 1})


def test_a_trillion_tokens_are_planned_from_counts():
    table = plan({"web": 10**12, "code": 10**11}, weights={"web": 3, "code": 1}, tokens="1T", sequence_length=4096)
    assert column(table, "epochs") == {"web": 0.75, "code": 2.5}


WEIGHTS = st.lists(st.integers(0, 50), min_size=6, max_size=6).filter(any)


@given(st.lists(st.tuples(WEIGHTS, WEIGHTS), min_size=1, max_size=3), st.integers(1, 200))
def test_every_domain_is_within_one_sample_of_its_schedule_at_every_point(phases, each):
    names = list("abcdef")
    shares = [[normalised(dict(zip(names, weights, strict=True))) for weights in phase] for phase in phases]
    order = interleave([Stretch(Fraction(1, len(phases)), *phase) for phase in shares], names, each * len(phases))
    middles = (np.arange(each) + 0.5) / each
    for place, name in enumerate(names):
        ends = [(float(start.get(name, 0)), float(end.get(name, 0))) for start, end in shares]
        due = np.concatenate([start + (end - start) * middles for start, end in ends])
        assert np.abs(np.cumsum(order == place) - np.cumsum(due)).max() < 1
