"""Runs one stage on one shard, computing only the rows that no earlier run has."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_assets.stage.declare import Scope, ShardStage, load
from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.tables import put_bulk, put_table, read_bulk, read_table


def run_stage(
    stage: ShardStage,
    store: Store,
    scope: Scope,
    settings: Any,
    inputs: Mapping[str, Output],
    earlier: Output | None,
    held: dict[str, pa.Table],
) -> Output:
    """The output holds exactly the rows asked for, in shard order, so its hash never depends on `earlier`."""
    shard = Shard(store, scope.source, scope.domain, inputs, held=held)
    if stage.gate is None:
        table = _computed(stage, shard, settings)
    else:
        gate = shard.table(stage.gate, "drop_reason")
        wanted = gate["doc_id"].filter(pc.is_null(gate["drop_reason"])).combine_chunks()
        if earlier is None:
            table = _computed(stage, shard.narrowed(wanted), settings)
        else:
            table = read_table(store, earlier.files["table"])
            if table["doc_id"].equals(pa.chunked_array(wanted)):
                return earlier
            if stage.bulk:
                table = table.append_column(stage.bulk, read_bulk(store, earlier.files["bulk"]))
            if len(new := wanted.filter(pc.invert(pc.is_in(wanted, table["doc_id"].combine_chunks())))):
                more = _computed(stage, shard.narrowed(new), settings).select(table.column_names)
                table = pa.concat_tables([table, more.cast(table.schema)])
            table = _taken(table, pc.index_in(wanted, table["doc_id"].combine_chunks()).to_numpy(), stage.bulk)
    files = {}
    if stage.bulk:
        files["bulk"] = put_bulk(store, table[stage.bulk])
        table = table.drop_columns(stage.bulk)
    files["table"] = put_table(store, table)
    held[files["table"]] = table
    return Output(files, _counts(table, stage))


def _taken(table: pa.Table, rows: NDArray[np.int32], bulk: str | None) -> pa.Table:
    """The bulk column goes by runs of rows, since `take` would go through its numbers one by one."""
    if not bulk or not len(rows):
        return table.take(rows)
    starts = np.flatnonzero(np.diff(rows, prepend=-2) != 1)
    runs = map(table[bulk].slice, rows[starts].tolist(), np.diff(starts, append=len(rows)).tolist())
    values = pa.concat_arrays([chunk for run in runs for chunk in run.chunks])
    return table.drop_columns(bulk).take(rows).append_column(bulk, values)


def _computed(stage: ShardStage, shard: Shard, settings: Any) -> pa.Table:
    table = load(stage.run)(shard=shard, settings=settings)
    # One type for each kind of column, whichever library made it, and the same as Parquet gives back.
    return table.cast(pa.schema({field.name: _plain(field, stage.bulk) for field in table.schema}))


def _plain(field: pa.Field, bulk: str | None) -> pa.DataType:
    if field.name == bulk:
        return field.type
    if pa.types.is_list(field.type) or pa.types.is_large_list(field.type):
        return pa.list_(pa.field("element", _plain(field.type.value_field, None)))
    if field.type in (pa.string(), pa.large_string(), pa.string_view()):
        return pa.large_string() if field.name == "text" else pa.string()
    return field.type


def _counts(table: pa.Table, stage: ShardStage) -> dict[str, int]:
    counts = {"documents": len(table)}
    if "text" in table.column_names:
        counts["edited"] = len(table) - table["text"].null_count
    if "drop_reason" in table.column_names:
        counts["passed"] = table["drop_reason"].null_count
    for name in stage.counted:
        column = pc.list_flatten(table[name]) if pa.types.is_list(table[name].type) else table[name]
        if column.type == pa.string():
            found = pc.value_counts(column.drop_null()).to_pylist()
            counts |= dict(sorted((f"{name}.{entry['values']}", entry["counts"]) for entry in found))
        else:
            counts[name] = pc.sum(column).as_py() or 0
    return counts
