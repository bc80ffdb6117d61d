"""Probes of a mixture's shares and order."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from corpus_assets.training.doctor.case import CERTAIN, POSSIBLE, Case, Suspicion, beyond
from corpus_assets.training.keys import mixture_key

_LEAST_CHINESE, _LEAST_SHARE, _MOST_EPOCHS, _MOST_JUMP = 0.15, 0.01, 4.0, 0.15
# A stretch of one document is too long if it is over both: so many samples, and this share of its domain.
_LONGEST_SAMPLES, _LONGEST_SHARE, _DEFAULT_BLOCK = 32, 0.02, 32768

_CHINESE = """
    SELECT mixture, coalesce(sum(m.tokens) FILTER (language = 'zh'), 0) / sum(m.tokens) AS share
    FROM mixture m JOIN selection USING (doc_id) WHERE m.split = 'train' GROUP BY mixture
"""
_LONGEST = """
    SELECT mixture, domain, max(tokens) AS tokens, max(tokens) / sum(tokens) AS share, arg_max(doc_id, tokens) AS doc_id
    FROM mixture WHERE split = 'train' GROUP BY ALL ORDER BY ALL
"""


def chinese_share(case: Case) -> Iterator[Suspicion]:
    held = case.rows(
        "SELECT domain, sum(tokens) AS tokens FROM selection WHERE kept AND language = 'zh' GROUP BY 1 ORDER BY 2 DESC"
    )
    best = max(case.rows(_CHINESE), key=lambda row: row["share"])
    if best["share"] < _LEAST_CHINESE:
        key = f"{mixture_key(case.snapshot, best['mixture'])}.weights.{held[0]['domain']}" if held else "sources"
        # Below a loss of the text itself, which a weight would not mend.
        severity = round((1 - best["share"] / _LEAST_CHINESE) / 2, 3)
        yield Suspicion("chinese_share", severity, f"Chinese is {best['share']:.1%} of the training tokens.", key, held)


def small_share(case: Case) -> Iterator[Suspicion]:
    selected = case.snapshot.whole["selection"][""].stats["domains"]
    for domain in case.domains:
        shares = {key: stats["domains"].get(domain, {}).get("achieved", 0) for key, _, stats in case.mixtures}
        key = max(shares, key=shares.__getitem__)
        if shares[key] < _LEAST_SHARE and selected.get(domain, {}).get("kept"):
            message = f"`{domain}` is {shares[key]:.2%} of the training tokens."
            yield Suspicion("share", round((1 - shares[key] / _LEAST_SHARE) / 2, 3), message, f"{key}.weights.{domain}")


def epochs(case: Case) -> Iterator[Suspicion]:
    for key, _, stats in case.mixtures:
        for domain, row in stats["domains"].items():
            if row["epochs"] > _MOST_EPOCHS:
                message = f"`{domain}` is repeated {row['epochs']:.1f} times. Lower its weight, or add text."
                evidence = [{name: row[name] for name in ("available", "tokens", "epochs")}]
                yield Suspicion("epochs", beyond(row["epochs"], _MOST_EPOCHS), message, f"{key}.max_epochs", evidence)


def dominant_domain(case: Case) -> Iterator[Suspicion]:
    for key, _, stats in case.mixtures:
        shares = {domain: row["achieved"] for domain, row in stats["domains"].items() if row["target"]}
        domain, limit = max(shares, key=shares.__getitem__), 0.9 if len(shares) == 2 else 0.75
        if len(shares) > 1 and shares[domain] > limit:
            message = f"`{domain}` is {shares[domain]:.0%} of the training tokens."
            evidence = [{"domain": name, "share": share} for name, share in shares.items()]
            severity = round((shares[domain] - limit) / (1 - limit) / 2, 3)
            yield Suspicion("dominant_domain", severity, message, f"{key}.weights.{domain}", evidence)


def windows(case: Case) -> Iterator[Suspicion]:
    """One turn of a schedule, such as annealing, is meant. Shares that go to and fro make the loss do the same."""
    for finding in case.failed("mixture.follows_schedule"):
        yield Suspicion("windows", CERTAIN, finding.message, None, finding.evidence)
    for key, _, stats in case.mixtures:
        swings = []
        for domain, shares in stats["windows"].items():
            target = shares["target"]
            travelled = sum(abs(after - before) for before, after in pairwise(target))
            if (span := max(target) - min(target)) > _MOST_JUMP and travelled > 2.5 * span:
                swings.append({"domain": domain, "lowest": min(target), "highest": max(target), "span": span})
        if top := max(swings, key=lambda row: row["span"], default=None):
            message = f"The share of `{top['domain']}` swings between {top['lowest']:.0%} and {top['highest']:.0%}."
            yield Suspicion("windows", beyond(top["span"], _MOST_JUMP), message, f"{key}.schedule", swings)


def huge_documents(case: Case) -> Iterator[Suspicion]:
    for row in case.rows(_LONGEST):
        length = case.snapshot.recipe["mixtures"][row["mixture"]]["sequence_length"]
        if row["tokens"] > max(_LONGEST_SAMPLES * length, _DEFAULT_BLOCK) and row["share"] > _LONGEST_SHARE:
            message = f"One document fills {row['tokens'] // length:,} samples of `{row['domain']}` in a row."
            key = f"{mixture_key(case.snapshot, row['mixture'])}.block_tokens"
            severity = beyond(row["share"], _LONGEST_SHARE)
            yield Suspicion("huge_documents", severity, message, key, case.quoted([row["doc_id"]]))


def seed(case: Case) -> Iterator[Suspicion]:
    """Teeth at the same steps of two runs that read the data in the same order come from that order."""
    runs = {run.name: run for run in case.runs if run.snapshot == case.snapshot.id}
    teeth = [row for row in case.rows("FROM loss_events WHERE kind = 'saw_tooth'") if row["run"] in runs]
    shown = ("run", "domain", "after_step", "last_step")
    for one, other in combinations(teeth, 2):
        alike = one["run"] != other["run"] and runs[one["run"]].mixture == runs[other["run"]].mixture
        if alike and one["after_step"] < other["last_step"] and other["after_step"] < one["last_step"]:
            message = f"{one['run']} and {other['run']} saw-tooth at the same steps of the same order."
            key = f"{mixture_key(case.snapshot, runs[one['run']].mixture)}.seed"
            yield Suspicion("seed", 2 * POSSIBLE, message, key, [{n: row[n] for n in shown} for row in (one, other)])
            return
    for row in teeth[:1]:
        message = f"{row['run']} saw-tooths. If it still does with another seed, look at the trainer, not the order."
        key = f"{mixture_key(case.snapshot, runs[row['run']].mixture)}.seed"
        yield Suspicion("seed", POSSIBLE, message, key, [{name: row[name] for name in shown}])
