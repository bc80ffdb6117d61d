"""Fixes a mixture's order. Its output is all that packing needs, so `restore` reruns no stage.

`table` lists each stream: stretches of stored tokens in order, with the `position` at which each begins. `samples`
gives the stream of each training sample, as a place in the `streams` stat.
"""

from collections.abc import Mapping
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.errors import CorpusError
from corpus_assets.mixing.interleave import interleave, owed
from corpus_assets.mixing.quotas import Quotas, Stream, Stretch, plan_quotas, stride
from corpus_assets.mixing.stages import MOST_AUGMENTED, MixtureSettings
from corpus_assets.mixing.units import create_units, supplies
from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.objects import Output
from corpus_assets.store.tables import put_table

_WINDOWS = 40

# The order is a hash of the seed, the epoch and the unit, so no other document, domain or weight has a say in it.
_STREAMS = """
    CREATE TEMP TABLE streams AS
    WITH drawn AS (
        SELECT split, domain, part, name, size, quota, unnest(range(ceil(quota / supply)::INTEGER)) AS epoch
        FROM units JOIN quotas USING (split, domain, part) WHERE "offset" = 0
    ), placed AS (
        SELECT name, epoch, sum(size) OVER (
            PARTITION BY split, domain, part ORDER BY epoch, md5_number_upper(concat_ws(' ', $seed, epoch, name)), name
        ) - size AS start
        FROM drawn QUALIFY start < quota
    )
    SELECT split, domain, part, epoch, doc_id, (start + "offset")::BIGINT AS position, tokens, token_file, token_start,
           marked, loss, second, augmented
    FROM placed JOIN units USING (name)
"""


def mix(*, corpus: Corpus, settings: MixtureSettings) -> Output:
    mixture, marker = settings.mixture, _marker(corpus, settings)
    with corpus.database() as db:
        corpus.spill_early(db)
        too_long = create_units(db, mixture, len(marker))
        quotas = plan_quotas(mixture, supplies(db, "train"), settings.profiles)
        domains, order = _order(quotas)
        samples = dict(zip(quotas.supply, np.bincount(order, minlength=len(quotas.supply)).tolist(), strict=True))
        held_out = supplies(db, "validation")
        wanted = [
            ("train", *stream, size, quotas.drawn(stream, samples[stream])) for stream, size in quotas.supply.items()
        ]
        wanted += [("validation", *stream, size, size) for stream, size in held_out.items()]
        db.register("quotas", pa.table([*zip(*wanted, strict=True)], ["split", "domain", "part", "supply", "quota"]))
        db.execute(_STREAMS, {"seed": mixture.seed})
        augmented = _augmented_share(db)
        table = corpus.put(db.sql("FROM streams ORDER BY split, domain, part, position"))
    length = mixture.sequence_length
    stats = {
        "kind": mixture.kind,
        "seed": mixture.seed,
        "sequence_length": length,
        "samples": len(order),
        "tokens": len(order) * length,
        "domains": quotas.table(samples),
        "validation": {domain: -(-size // length) for (domain, _), size in held_out.items()},
        "streams": _stream_table(quotas, samples),
        "stride": stride(mixture),
        "marker": marker,
        "too_long": too_long,
        "augmented_share": augmented,
        **_against_schedule(quotas, domains),
    }
    return Output({"table": table, "samples": put_table(corpus.store, pa.table({"stream": order}))}, stats)


def forecast(*, corpus: Corpus, settings: MixtureSettings) -> dict[str, dict[str, Any]]:
    """The `domains` table that `mix` would give, to within a sample, without ordering anything."""
    with corpus.database() as db:
        corpus.spill_early(db)
        create_units(db, settings.mixture, len(_marker(corpus, settings)))
        quotas = plan_quotas(settings.mixture, supplies(db, "train"), settings.profiles)
    return quotas.table(quotas.expected())


def _marker(corpus: Corpus, settings: MixtureSettings) -> list[int]:
    if not settings.mixture.truncate:
        return []
    from corpus_assets.mixing.encoders import reference_encoder, stored_tokenizer

    encode = reference_encoder(stored_tokenizer(corpus.store, corpus.outputs["tokenizer"].files["tokenizer.json"]))
    return list(encode([settings.mixture.truncation_marker])[0].tolist())


def _order(quotas: Quotas) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
    """The domain and the stream of each sample. A domain's streams take turns by its own shares alone."""
    domains = interleave(quotas.schedule, list(quotas.parts), quotas.samples)
    order = np.empty_like(domains)
    for place, (domain, shares) in enumerate(quotas.parts.items()):
        streams = np.array([list(quotas.supply).index((domain, part)) for part in shares])
        own = np.flatnonzero(domains == place)
        several = len(shares) > 1 and len(own)
        order[own] = streams[interleave(Stretch.steady(shares), list(shares), len(own)) if several else 0]
    return domains, order


def _stream_table(quotas: Quotas, samples: Mapping[Stream, int]) -> list[dict[str, Any]]:
    return [
        {"domain": stream[0], "part": stream[1], "available": size, "samples": samples[stream]}
        | {"epochs": quotas.drawn(stream, samples[stream]) / size}
        for stream, size in quotas.supply.items()
    ]


def _augmented_share(db: duckdb.DuckDBPyConnection) -> float:
    query = "SELECT coalesce(sum(tokens) FILTER (augmented) / sum(tokens), 0) FROM streams WHERE split = 'train'"
    share: float = db.sql(query).fetchall()[0][0]
    if share > MOST_AUGMENTED:
        raise CorpusError(
            f"Augmented documents would be {share:.1%} of the training tokens, and the limit is {MOST_AUGMENTED:.0%}. "
            "Lower a `share` under `augment`."
        )
    return share


def _against_schedule(quotas: Quotas, domains: NDArray[np.uint16]) -> dict[str, Any]:
    """The most that any window of samples strays from the schedule, and some windows to plot."""
    times = np.arange(len(domains) + 1)
    edges = np.unique(np.linspace(0, len(domains), _WINDOWS + 1).astype(np.int64))
    error, windows = 0.0, {}
    for place, name in enumerate(quotas.parts):
        given = np.concatenate([[0], np.cumsum(domains == place)])
        due = owed(quotas.schedule, name, len(domains), times)
        error = max(error, float(np.ptp(given - due)))
        shares = [(np.diff(count[edges]) / np.diff(edges)).round(4).tolist() for count in (due, given)]
        windows[name] = dict(zip(("target", "achieved"), shares, strict=True))
    return {"window_error": round(error, 3), "windows": windows}
