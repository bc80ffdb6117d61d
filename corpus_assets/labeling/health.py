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
_HEALTH = r"""
    WITH documents AS (
        SELECT s.domain, kept, tokens, characters, words, label, timestamp, age_days,
               CASE WHEN drop_reason = 'exact_duplicate' THEN dup_of ELSE doc_id END AS original,
               words = 0 AND trim(excerpt, ' ' || chr(9) || chr(10)) = '' AS empty,
               title NOT NULL AND (words = 0 OR trim(excerpt, '# ' || chr(10)) = title)
                   OR characters < 160 AND regexp_full_match(excerpt, '\s*(#+ [^\n]+\s*)+') AND s.language <> 'code'
                   AS title_only
        FROM selection s JOIN extracted USING (doc_id) JOIN signals USING (doc_id) JOIN excerpts USING (doc_id)
    ), conflicts AS (
        SELECT domain, count(*) AS conflicts FROM (
            SELECT min(domain) AS domain FROM documents WHERE label NOT NULL
            GROUP BY original HAVING count(DISTINCT lower(replace(label, ' ', ''))) > 1
        ) GROUP BY domain
    ), labelled AS (
        SELECT domain, count(DISTINCT name) AS labels, abs(round(entropy(name), 4)) AS label_entropy
        FROM (SELECT domain, lower(replace(label, ' ', '')) AS name FROM documents WHERE kept AND label NOT NULL)
        GROUP BY domain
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
