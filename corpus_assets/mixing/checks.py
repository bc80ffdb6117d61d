"""Alarms on mixtures."""

from corpus_assets.errors import listed
from corpus_assets.stage.declare import Check
from corpus_assets.store.snapshots import Finding
from corpus_assets.store.state import State

_MOST_ASTRAY = 2
_MANY_AUGMENTED = 0.05


def _follows_schedule(state: State, _: State | None) -> Finding:
    rows = [
        {"mixture": name, "samples astray": out.stats["window_error"]} for name, out in state.whole["mixture"].items()
    ]
    passed = all(row["samples astray"] <= _MOST_ASTRAY for row in rows)
    return Finding(passed, f"A window of training is over {_MOST_ASTRAY} samples from its schedule.", rows)


def _nothing_forgotten(state: State, _: State | None) -> Finding:
    """A weight of 0 is a choice; no weight at all may be an oversight."""
    mixtures = state.whole["mixture"]
    drawn = {name for out in mixtures.values() for name, row in out.stats["domains"].items() if row["samples"]}
    waived = {
        name for mixture in state.recipe["mixtures"].values() for name, w in (mixture["weights"] or {}).items() if not w
    }
    kept = state.whole["selection"][""].stats["domains"]
    rows = [
        {"domain": name, "tokens": row["tokens"]}
        for name, row in kept.items()
        if row["kept"] and name not in drawn | waived
    ]
    names = listed(f"`{row['domain']}`" for row in rows)
    return Finding(
        not rows, f"No release draws on the kept text of {names}. Give it a weight; 0 says that you mean it.", rows
    )


def _conversations_fit(state: State, _: State | None) -> Finding:
    mixtures = {name: out.stats for name, out in state.whole["mixture"].items() if out.stats["kind"] != "pretrain"}
    rows = [
        {"mixture": name, "domain": domain, "left out": count, "because": "longer than `sequence_length`"}
        for name, stats in mixtures.items()
        for domain, count in stats["too_long"].items()
    ]
    rows += [
        {
            "domain": domain,
            "left out": counts["unlearnable"],
            "because": "labelled false, or the chat template refuses it",
        }
        for domain, counts in state.by_domain("tokens").items()
        if mixtures and counts["unlearnable"]
    ]
    told = listed(f"{row['left out']:,} of `{row['domain']}` ({row['because']})" for row in rows)
    return Finding(not rows, f"Conversations were left out of fine-tuning: {told}.", rows)


def _own_template(state: State, _: State | None) -> Finding:
    tuned = any(out.stats["kind"] != "pretrain" for out in state.whole["mixture"].values())
    borrowed = state.whole["tokenizer"][""].stats["chat_template"] == "chatml" and not state.recipe["chat_template"]
    return Finding(
        not (tuned and borrowed and state.recipe["tokenizer"]),
        "The tokenizer has no chat template, so ChatML was used. Set `chat_template` to your model's, or to `chatml`.",
    )


def _little_augmented(state: State, _: State | None) -> Finding:
    rows = [{"mixture": name, "share": out.stats["augmented_share"]} for name, out in state.whole["mixture"].items()]
    most = max(row["share"] for row in rows)
    return Finding(most <= _MANY_AUGMENTED, f"Augmented documents are {most:.1%} of the training tokens.", rows)


MIXTURE_CHECKS = (
    Check("follows_schedule", "Every window of samples is within two samples of its schedule.", _follows_schedule),
    Check("nothing_forgotten", "Every domain with kept text is in some release, or has weight 0.", _nothing_forgotten),
    Check("conversations_fit", "No conversation is left out of fine-tuning.", _conversations_fit),
    Check("own_template", "Fine-tuning uses the model's own chat template.", _own_template),
    Check("little_augmented", "Augmented documents are at most 5% of the tokens.", _little_augmented),
)
