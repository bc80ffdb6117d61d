"""Fixes a mixture's order. Its output is all that packing needs, so `restore` reruns no stage.

`table` lists each domain's stream: stretches of stored tokens in order, with the `position` at which each begins.
`samples` gives the domain of each training sample, as a place in the `domains` stat.
"""

import pyarrow as pa

from corpus_assets.mixing.interleave import interleave
from corpus_assets.mixing.quotas import plan_quotas
from corpus_assets.mixing.stages import MixtureSettings
from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.objects import Output
from corpus_assets.store.tables import put_table

# The order is a hash of the seed, the epoch and the id, so no other document or domain has a say in it.
_STREAMS = """
    WITH drawn AS (
        SELECT split, domain, doc_id, token_file, token_start, tokens, true AS closes, quota,
               unnest(range(ceil(quota / available)::INTEGER)) AS epoch
        FROM selection JOIN quotas USING (split, domain)
    )
    SELECT * EXCLUDE (quota), (sum(tokens + 1) OVER (
        PARTITION BY split, domain ORDER BY epoch, md5_number_upper(concat_ws(' ', {seed}, epoch, doc_id)), doc_id
    ) - tokens - 1)::BIGINT AS position
    FROM drawn QUALIFY position < quota ORDER BY split, domain, position
"""


def mix(*, corpus: Corpus, settings: MixtureSettings) -> Output:
    mixture = settings.mixture
    with corpus.database() as db:
        sizes = db.sql("SELECT split, domain, sum(tokens + 1) FROM selection WHERE kept GROUP BY ALL ORDER BY ALL")
        rows = sizes.fetchall()
        quotas = plan_quotas(mixture, {domain: size for split, domain, size in rows if split == "train"})
        wanted = [
            {"split": split, "domain": name, "available": size}
            | {"quota": quotas[name].drawn if split == "train" else size}
            for split, name, size in rows
        ]
        db.register("quotas", pa.Table.from_pylist(wanted))
        table = corpus.put(db.sql(_STREAMS.format(seed=mixture.seed)))
    order = interleave([quota.samples for quota in quotas.values()])
    length = mixture.sequence_length
    domains = {
        name: {
            "target": quota.target,
            "achieved": quota.samples / len(order),
            "available": quota.available,
            "epochs": quota.drawn / quota.available,
            "tokens": quota.samples * length,
            "samples": quota.samples,
            "padding": quota.samples * length - quota.drawn,
        }
        for name, quota in quotas.items()
    }
    stats = {
        "seed": mixture.seed,
        "sequence_length": length,
        "samples": len(order),
        "tokens": len(order) * length,
        "domains": domains,
        "validation": {name: -(-size // length) for split, name, size in rows if split == "validation"},
    }
    return Output({"table": table, "samples": put_table(corpus.store, pa.table({"domain": order}))}, stats)
