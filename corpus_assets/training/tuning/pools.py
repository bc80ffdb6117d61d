"""Draws an experiment's samples from a snapshot's stored tokens. They stay in memory, so no takedown can miss them."""

from collections.abc import Sequence
from dataclasses import replace

import duckdb
import numpy as np
import pyarrow as pa

from corpus_assets.engine.catalog import open_catalog
from corpus_assets.errors import CorpusError
from corpus_assets.mixing.packing import Layout, gather
from corpus_assets.mixing.release import layout_of
from corpus_assets.mixing.targets import normalised
from corpus_assets.mixing.units import create_units
from corpus_assets.recipe.mixtures import Mixture
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot
from corpus_assets.training.tuning.trial import Half, Pool, Tokens, Weights

_HALVES: tuple[Half, ...] = ("select", "report")
# Short blocks, so that a small sample holds many documents.
_BLOCK = 1024

_DRAWN = """
    SELECT token_file, token_start, tokens, marked, (sum(size) OVER (ORDER BY md5(name)) - size)::BIGINT AS position
    FROM ({units}) QUALIFY position < $wanted ORDER BY position
"""
_TRAINING = "FROM units WHERE split = 'train' AND domain = $domain AND part = $part"
# Whole documents go to one half or the other. Only a set of one document is cut between them.
_HELD_OUT = """
    CREATE TEMP TABLE halves AS
    WITH shared AS (
        SELECT units.*, domain || '/' || coalesce(language, 'unknown') AS name_of_set
        FROM units JOIN (SELECT doc_id, language FROM selection) USING (doc_id) SEMI JOIN agreed USING (doc_id)
        WHERE split = 'validation'
    )
    SELECT *, if(count(DISTINCT doc_id) OVER (PARTITION BY name_of_set) > 1,
                 dense_rank() OVER (PARTITION BY name_of_set ORDER BY doc_id),
                 row_number() OVER (PARTITION BY name_of_set ORDER BY name)) % 2 AS half
    FROM shared
"""
_SETS = """
    SELECT name_of_set FROM halves GROUP BY ALL
    HAVING sum(size) FILTER (half = 0) >= $length AND sum(size) FILTER (half = 1) >= $length ORDER BY ALL
"""


def mixture_of(snapshot: Snapshot, name: str) -> Mixture:
    mixture = Mixture.model_validate(snapshot.recipe["mixtures"][name])
    if mixture.kind != "pretrain":
        raise CorpusError(f"`tune` weighs pre-training text, and `{name}` is a `{mixture.kind}` mixture.")
    return mixture


def caps_of(snapshot: Snapshot, name: str, budget: int) -> Weights:
    """The largest share of the budget that each domain can fill. A domain that the recipe leaves out stays out."""
    mixture, stats = mixture_of(snapshot, name), snapshot.whole["mixture"][name].stats
    samples = max(budget // mixture.sequence_length, 1)
    caps: Weights = {}
    for stream in stats["streams"]:
        domain = stream["domain"]
        if stats["domains"][domain]["target"] and (share := _parts(mixture, domain).get(stream["part"])):
            held = (int(stream["available"] * mixture.max_epochs) - mixture.overlap) // stats["stride"]
            # The margin is for weights that add up to a little under 1, once rounded.
            caps[domain] = min(caps.get(domain, 1.0), 0.998 * int(held / share) / samples)
    return caps


def draw_pools(
    store: Store, snapshots: Sequence[Snapshot], name: str, *, tokens: int, scored: int, length: int
) -> list[Pool]:
    """All share the first one's token counts and the text of its validation data, less what any other lacks."""
    if len({one.whole["tokenizer"][""].files["tokenizer.json"] for one in snapshots}) > 1:
        raise CorpusError("The snapshots have different tokenizers, so their losses do not compare.")
    members = []
    for snapshot in snapshots:
        with open_catalog(store, snapshot.id) as db:
            members.append(
                {row[0] for row in db.sql("SELECT doc_id FROM selection WHERE split = 'validation'").fetchall()}
            )
    agreed = pa.table({"doc_id": pa.array(sorted(set.intersection(*members)), pa.string())})
    pools = [_pool(store, snapshot, name, agreed, tokens, scored, length + 1) for snapshot in snapshots]
    if not pools[0].validation["select"]:
        raise CorpusError(
            "There is too little validation data to score a model on. Raise the mixture's `validation` and build."
        )
    return [replace(pool, validation=pools[0].validation, counts=pools[0].counts) for pool in pools]


def _pool(store: Store, snapshot: Snapshot, name: str, agreed: pa.Table, tokens: int, scored: int, length: int) -> Pool:
    mixture, tokenizer = mixture_of(snapshot, name), snapshot.whole["tokenizer"][""]
    output = snapshot.whole["mixture"][name]
    layout = replace(layout_of(output, tokenizer), length=length, marker=())
    with open_catalog(store, snapshot.id) as db:
        create_units(db, mixture.model_copy(update={"block_tokens": _BLOCK, "sequence_length": length}), 0)
        train = {}
        for domain in (domain for domain, row in output.stats["domains"].items() if row["target"]):
            parts = []
            for part, share in _parts(mixture, domain).items():
                wanted = max(int(tokens * share), length)
                rows = _drawn(db, store, layout, _TRAINING, wanted, domain=domain, part=part)
                parts.append(np.resize(rows, (wanted // length, length)))
            train[domain] = np.concatenate(parts)
        db.register("agreed", agreed)
        db.execute(_HELD_OUT)
        sets = [row[0] for row in db.execute(_SETS, {"length": length}).fetchall()]
        query = "FROM halves WHERE name_of_set = $set AND half = $half"
        validation = {
            half: {one: _drawn(db, store, layout, query, max(scored, length), set=one, half=place) for one in sets}
            for place, half in enumerate(_HALVES)
        }
    size = tokenizer.stats["vocab_size"]
    counts = np.sum([np.bincount(rows.ravel(), minlength=size) / rows.size for rows in train.values()], axis=0)
    return Pool(train, validation, counts, max(tokens // length, 1))


def _parts(mixture: Mixture, domain: str) -> dict[str, float]:
    weights = mixture.within[domain].weights if domain in mixture.within else {"": 1.0}
    return {part: float(share) for part, share in normalised(weights).items()}


def _drawn(
    db: duckdb.DuckDBPyConnection, store: Store, layout: Layout, units: str, wanted: int, **of: object
) -> Tokens:
    """Up to `wanted` tokens of some units, as samples."""
    rows = db.sql(_DRAWN.format(units=units), params={"wanted": wanted, **of}).to_arrow_table()
    held = rows["position"][-1].as_py() + rows["tokens"][-1].as_py() + 1
    samples = max(min(held, wanted) // layout.length, 1)
    stream = np.empty(samples * layout.length, layout.dtype)
    gather(store, layout, rows, 0, stream)
    return stream.reshape(samples, layout.length)
