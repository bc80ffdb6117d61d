"""From training samples back to their documents, so that a loss spike leads to text."""

from collections.abc import Sequence
from typing import Any

from corpus_assets.engine.catalog import attach
from corpus_assets.errors import CorpusError
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.views import connect, look_up, rows, scan

_DOCUMENTS = """
    WITH placed AS (
        SELECT file_row_number AS sample, ($domains::VARCHAR[])[stream + 1] AS domain,
               ($parts::VARCHAR[])[stream + 1] AS part,
               (row_number() OVER (PARTITION BY stream ORDER BY file_row_number) - 1) * $stride AS start
        FROM {samples} WHERE file_row_number <= $last QUALIFY sample >= $first
    ), stretches AS (
        SELECT sample, domain, doc_id, greatest(position - start, 0) AS "offset",
               least(position + tokens - start, $length) - "offset" AS tokens
        FROM placed JOIN {streams} USING (domain, part)
        WHERE split = 'train' AND position < start + $length AND position + tokens > start
    )
    SELECT sample, domain, coalesce(parent, s.doc_id) AS doc_id, "offset", s.tokens, parent, s.doc_id AS own_id
    FROM stretches s LEFT JOIN {parents} USING (doc_id) ORDER BY sample, "offset"
"""


def documents_of(store: Store, snapshot: Snapshot, mixture: str, samples: Sequence[int]) -> list[dict[str, Any]]:
    """For consecutive samples, each stretch of a document: where in the sample it starts, and how many tokens."""
    snapshots = Snapshots(store)
    snapshots.require_data(snapshot)
    output = snapshot.whole["mixture"][mixture]
    count = output.stats["samples"]
    if not 0 <= samples[0] < count:
        raise CorpusError(f"The release has samples 0 to {count - 1:,}; sample {samples[0]:,} is not among them.")
    tables = {"samples": scan(store, [output.files["samples"]]), "streams": scan(store, [output.files["table"]])}
    values = {f"{name}s": [stream[name] for stream in output.stats["streams"]] for name in ("domain", "part")}
    values |= {"length": output.stats["sequence_length"], "stride": output.stats["stride"]}
    with connect() as db:
        views = attach(db, store, snapshots.state(snapshot), only=["augmented", "extracted", "excerpts"])
        parents = "doc_id, parent FROM augmented" if "augmented" in views else "'' AS doc_id, NULL::VARCHAR AS parent"
        query = _DOCUMENTS.format(parents=f"(SELECT {parents})", **tables)
        found = rows(db, query, **values, first=samples[0], last=samples[-1])
        look_up(db, found, "extracted", "source", "source_id", "source_file", "line")
        look_up(db, found, "excerpts", "excerpt")
    for row in found:  # an augmented document is described by its parent
        row["doc_id"] = row.pop("own_id")
    return found
