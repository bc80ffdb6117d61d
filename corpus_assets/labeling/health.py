"""The health of each domain. It reruns with every threshold, so it reads stored numbers and no text."""

from typing import Any

import duckdb
import pyarrow as pa

from corpus_assets.labeling.coverage import coverage
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.declare import NoSettings
from corpus_assets.store.objects import Output
from corpus_assets.store.tables import put_table

FRAGMENT, SHORT, LONG = 10, 32, 8192

# Blanks, bare titles and conflicts are counted among all that was read, since cleaning and dedup hide them.
# All four views have every document, in one order.
_HEALTH = r"""
    WITH documents AS (
        SELECT s.domain, kept, tokens, characters, lower(replace(label, ' ', '')) AS label, timestamp, age_days,
               CASE WHEN label IS NULL THEN NULL WHEN drop_reason = 'exact_duplicate' THEN dup_of ELSE s.doc_id END
                   AS original,
               CASE WHEN words = 0 THEN regexp_full_match(excerpt, '[\s\pZ]*') END AS empty,
               CASE WHEN characters < 160 THEN
                   title NOT NULL AND (words = 0 OR regexp_replace(excerpt, '^[#\s]+|\s+$', '', 'g') = title)
                   OR regexp_full_match(excerpt, '\s*(#+ [^\n]+\s*)+') AND s.language <> 'code'
               END AS title_only
        FROM selection s POSITIONAL JOIN extracted POSITIONAL JOIN signals POSITIONAL JOIN excerpts
    ), conflicts AS (
        SELECT domain, count(*) AS conflicts FROM (
            SELECT min(domain) AS domain FROM documents WHERE label NOT NULL
            GROUP BY original HAVING min(label) <> max(label)
        ) GROUP BY domain
    ), labelled AS (
        SELECT domain, count(DISTINCT label) AS labels, abs(round(entropy(label), 4)) AS label_entropy
        FROM documents WHERE kept AND label NOT NULL GROUP BY domain
    ), counted AS (
        SELECT domain, count(*) AS documents, count(*) FILTER (kept) AS kept, count(*) FILTER (empty) AS empty,
               count(*) FILTER (title_only) AS titles_only,
               count(*) FILTER (kept AND tokens < $fragment) AS fragments,
               count(*) FILTER (kept AND tokens < $short) AS too_short,
               count(*) FILTER (kept AND tokens > $long) AS too_long,
               quantile_disc(tokens, 0.5) FILTER (kept) AS median_tokens,
               round(sum(tokens) FILTER (kept) / nullif(sum(characters) FILTER (kept), 0), 4) AS tokens_per_character,
               count(timestamp) FILTER (kept) AS dated,
               (min(timestamp) FILTER (kept))::DATE::VARCHAR AS oldest,
               (max(timestamp) FILTER (kept))::DATE::VARCHAR AS newest,
               quantile_disc(age_days, 0.5) FILTER (kept) AS median_age_days
        FROM documents GROUP BY domain
    )
    SELECT counted.*, coalesce(conflicts, 0) AS conflicts, coalesce(labels, 0) AS labels, label_entropy
    FROM counted LEFT JOIN conflicts USING (domain) LEFT JOIN labelled USING (domain) ORDER BY domain
"""


def count_faults(db: duckdb.DuckDBPyConnection, short: int = SHORT, long: int = LONG) -> pa.Table:
    """It needs the views that a stage's database and the catalog both have."""
    return db.sql(_HEALTH, params={"fragment": FRAGMENT, "short": short, "long": long}).to_arrow_table()


def health(*, corpus: Corpus, settings: NoSettings) -> Output:
    with corpus.database() as db:
        table = count_faults(db)
    covered: dict[str, dict[str, Any]] = coverage(corpus)
    for name in ("coverage", "unknown_share", "vocabulary_used"):
        values = [covered.get(domain, {}).get(name) for domain in table["domain"].to_pylist()]
        table = table.append_column(name, pa.array(values, pa.float64()))
    return Output({"table": put_table(corpus.store, table)}, {"health": table.to_pylist()})
