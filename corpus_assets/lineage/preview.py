"""The edited recipe against the last snapshot. The real stages run on a sample, in a sandbox that is then deleted."""

from __future__ import annotations

import shutil
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.compute as pc

from corpus_assets.engine.build import Build
from corpus_assets.engine.catalog import attach
from corpus_assets.engine.causes import Comparison, stage_records
from corpus_assets.engine.graph import reads_partitions
from corpus_assets.engine.intake import effort
from corpus_assets.engine.survey import Survey
from corpus_assets.engine.targets import Targets
from corpus_assets.lineage.moves import Moves, find_moves
from corpus_assets.lineage.pairs import pair_tables
from corpus_assets.project import Project
from corpus_assets.recipe.keys import Change, changes
from corpus_assets.stage.compute import Compute
from corpus_assets.store.objects import Output, digest
from corpus_assets.store.snapshots import Snapshots
from corpus_assets.store.state import Parcel, Partition, ShardState, total
from corpus_assets.store.tables import put_table, read_table
from corpus_assets.store.views import connect, rows

MOST_DOCUMENTS = 100_000
_MOST_TEXT = 256 << 20
_MOST_UNREAD = 128 << 20
_MOST_SHARDS = 32

# Outside the sample a duplicate's kept copy is still there, so it stays a duplicate.
_SAMPLED = """
    CREATE TEMP TABLE was AS FROM before.selection WHERE doc_id IN (SELECT doc_id FROM after.selection);
    CREATE TEMP TABLE now AS
    SELECT b.* REPLACE (b.kept AND a.doc_id IS NULL AS kept, coalesce(b.drop_reason, a.drop_reason) AS drop_reason)
    FROM after.selection b LEFT JOIN (FROM was WHERE dup_of NOT IN (SELECT doc_id FROM was)) a USING (doc_id)
"""
_WHOLE = "CREATE TEMP TABLE was AS FROM before.selection; CREATE TEMP TABLE now AS FROM after.selection"
_SIDES = """
    CREATE TEMP VIEW sides AS
    SELECT 'before' AS side, was.*, fired FROM was JOIN before.eligible USING (doc_id) UNION ALL BY NAME
    SELECT 'after' AS side, now.*, fired FROM now JOIN after.eligible USING (doc_id)
"""
_RULES = """
    WITH sizes AS (SELECT side, domain, count(*) AS size FROM sides GROUP BY ALL),
    hits AS (SELECT side, domain, unnest(list_distinct(list_append(fired, drop_reason))) AS rule FROM sides)
    SELECT domain, rule, count(*) FILTER (side = 'after') AS hits,
           coalesce(sum(1 / size) FILTER (side = 'before'), 0).round(6) AS rate_before,
           coalesce(sum(1 / size) FILTER (side = 'after'), 0).round(6) AS rate
    FROM hits JOIN sizes USING (side, domain) GROUP BY domain, rule ORDER BY domain, rate DESC, rule
"""
_DOMAINS = """
    WITH each AS (
        SELECT domain, doc_id, count(*) FILTER (side = 'after') AS seen,
               count(*) FILTER (side = 'before' AND kept) AS kept_before,
               count(*) FILTER (side = 'after' AND kept) AS kept,
               coalesce(sum(tokens) FILTER (side = 'before' AND kept), 0) AS was,
               coalesce(sum(tokens) FILTER (side = 'after' AND kept), 0) AS now
        FROM sides GROUP BY domain, doc_id
    )
    SELECT domain, sum(seen) AS documents, sum(kept_before) AS kept_before, sum(kept) AS kept, sum(now) AS tokens,
           sum(greatest(now - was, 0)) AS tokens_gained, sum(greatest(was - now, 0)) AS tokens_lost
    FROM each GROUP BY domain ORDER BY domain
"""
_DROPPED = """
    SELECT 'removed' AS change, domain, drop_reason AS reason, doc_id, excerpt
    FROM now JOIN after.excerpts USING (doc_id)
    WHERE NOT kept QUALIFY row_number() OVER (PARTITION BY domain, drop_reason ORDER BY doc_id) <= 2 ORDER BY ALL
"""


@dataclass(frozen=True)
class Preview:
    against: str | None
    """The last snapshot; None before the first build, when `documents` shows what would be dropped."""
    sampled: int
    complete: bool
    """Whether the sample is the whole corpus. If not, every count is of the sample, and it holds fewer duplicates."""
    recipe: list[Change]
    rules: list[dict[str, Any]]
    domains: list[dict[str, Any]]
    documents: Moves


def preview(project: Project, compute: Compute, documents: int = MOST_DOCUMENTS) -> Preview:
    snapshots = Snapshots(project.store)
    latest = snapshots.latest()
    with tempfile.TemporaryDirectory(prefix="corpus-preview-") as folder, connect() as db:
        survey = _sandboxed(project, Path(folder))
        build = Build(survey, compute, connect)
        complete = _narrow_files(survey)
        build.run(Targets(["extracted"]), guarded=False)
        read = [output for part in survey.partitions.values() for output in part.outputs("extracted") or []]
        complete &= not total(read)["partial"]
        complete &= _narrow_documents(survey, documents)
        if not complete:
            for name in [name for name in survey.state.whole if reads_partitions(name)]:
                del survey.state.whole[name]
        build.run(Targets(["selection", "excerpts"]), guarded=False)
        attach(db, survey.store, survey.state, "after", ["selection", "eligible", "excerpts"])
        if latest:
            comparison = Comparison(snapshots.state(latest), latest.stages, survey.state, stage_records())
            attach(db, survey.store, comparison.before, "before", ["selection", "eligible"])
            db.execute(_WHOLE if complete else _SAMPLED)
            pair_tables(db, "was", "now")
            moves = find_moves(db, survey.store, comparison)
        else:
            moves = _first_look(db)
        db.execute(_SIDES)
        domains = rows(db, _DOMAINS)
        edits = changes(latest.recipe, survey.state.recipe) if latest else []
        sampled = sum(domain["documents"] for domain in domains)
        return Preview(latest.id if latest else None, sampled, complete, edits, rows(db, _RULES), domains, moves)


def _sandboxed(project: Project, sandbox: Path) -> Survey:
    for path in (project.root / "corpus.lock", project.store.root / "inputs.json"):
        if path.exists():
            shutil.copy(path, sandbox)
    if (project.root / "pinned").is_dir():
        shutil.copytree(project.root / "pinned", sandbox / "pinned")
    return Survey(replace(project, sandbox=sandbox))


def _first_look(db: duckdb.DuckDBPyConnection) -> Moves:
    db.execute("CREATE SCHEMA before")
    for name in ("selection", "eligible"):
        db.execute(f"CREATE VIEW before.{name} AS FROM after.{name} LIMIT 0")
    db.execute(_WHOLE)
    return Moves(0, 0, 0, [], rows(db, _DROPPED))


def _narrow_files(survey: Survey) -> bool:
    """Of the files that no build has read, keeps a draw from each source in turn. True if that is all of them."""
    unread: dict[str, list[tuple[Partition, Parcel]]] = defaultdict(list)
    for partition in survey.state.partitions.values():
        unread[partition.source] += [(partition, one) for one in partition.parcels if "extracted" not in one.outputs]
    queues = [sorted(entries, key=lambda entry: digest(entry[1].files)) for entries in unread.values()]
    size, complete = 0, True
    for turn, entries in enumerate(zip_longest(*queues)):
        for partition, parcel in filter(None, entries):
            size += effort(parcel)
            if turn and size > _MOST_UNREAD:
                partition.parcels.remove(parcel)
                complete = False
    return complete


def _narrow_documents(survey: Survey, most: int) -> bool:
    """Gives each domain an equal part of the sample, and what a small one leaves to the others."""
    by_domain = defaultdict(list)
    for _, shard in survey.state.shards():
        by_domain[shard.domain].append(shard)
    if _size([shard for _, shard in survey.state.shards()], "documents") <= most:
        return True
    drawn: set[int] = set()
    for place, shards in enumerate(sorted(by_domain.values(), key=lambda shards: _size(shards, "documents"))):
        quota = most // (len(by_domain) - place)
        shards.sort(key=lambda shard: shard.outputs["extracted"].files["table"])
        while len(shards) > _MOST_SHARDS and _size(shards[: len(shards) // 2], "documents") >= quota:
            del shards[len(shards) // 2 :]
        share = min(1, quota / _size(shards, "documents"), _MOST_TEXT / len(by_domain) / (_size(shards, "bytes") or 1))
        owed = 0.0
        for shard in shards:
            owed += share * _size([shard], "documents")
            if count := int(owed + 1e-6):
                _cut_to(survey, shard, count)
                drawn.add(id(shard))
                owed, most = owed - count, most - count
    for partition in survey.state.partitions.values():
        partition.shards = [shard for shard in partition.shards if id(shard) in drawn]
    for key in [key for key, partition in survey.partitions.items() if not partition.shards]:
        del survey.partitions[key]
    return False


def _cut_to(survey: Survey, shard: ShardState, count: int) -> None:
    """A `doc_id` is a hash, so the lowest are a random draw."""
    whole = shard.outputs["extracted"]
    if count < whole.stats["documents"]:
        table = read_table(survey.store, whole.files["table"])
        table = table.take(pc.sort_indices(table["doc_id"])[:count].sort())
        stats = whole.stats | {"documents": count, "bytes": pc.sum(pc.binary_length(table["text"])).as_py()}
        shard.outputs = {"extracted": Output({"table": put_table(survey.store, table)}, stats)}


def _size(shards: list[ShardState], measure: str) -> int:
    return sum(shard.outputs["extracted"].stats[measure] for shard in shards)
