"""From training samples back to their documents, so that a loss spike leads to text."""

from collections.abc import Sequence
from typing import Any

from corpus_assets.engine.catalog import attach
from corpus_assets.errors import CorpusError
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.views import connect, rows, scan

_DOCUMENTS = """
    WITH placed AS (
        SELECT file_row_number AS sample, ($names::VARCHAR[])[domain + 1] AS domain,
               (row_number() OVER (PARTITION BY domain ORDER BY file_row_number) - 1) * $length AS start
        FROM {samples} WHERE file_row_number <= $last QUALIFY sample >= $first
    ), stretches AS (
        SELECT sample, p.domain, doc_id, greatest(position - start, 0) AS "offset",
               least(position + tokens - start, $length) - "offset" AS tokens
        FROM placed p JOIN {streams} m
        ON m.domain = p.domain AND position < start + $length AND position + tokens > start
        WHERE split = 'train'
    )
    SELECT s.*, source, source_id, source_file, line, excerpt
    FROM stretches s JOIN extracted USING (doc_id) JOIN excerpts USING (doc_id) ORDER BY sample, "offset"
"""


def documents_of(store: Store, snapshot: Snapshot, mixture: str, samples: Sequence[int]) -> list[dict[str, Any]]:
    """For consecutive samples, each stretch of a document: where in the sample it starts, and how many tokens."""
    snapshots = Snapshots(store)
    snapshots.require_data(snapshot)
    output = snapshot.whole["mixture"][mixture]
    count = output.stats["samples"]
    if not 0 <= samples[0] < count:
        raise CorpusError(f"The release has samples 0 to {count - 1:,}; sample {samples[0]:,} is not among them.")
    query = _DOCUMENTS.format(
        samples=scan(store, [output.files["samples"]]), streams=scan(store, [output.files["table"]])
    )
    values = {"names": sorted(output.stats["domains"]), "length": output.stats["sequence_length"]}
    with connect() as db:
        attach(db, store, snapshots.state(snapshot))
        return rows(db, query, **values, first=samples[0], last=samples[-1])
