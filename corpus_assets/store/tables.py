"""Arrow tables in the store. Equal rows give equal bytes, however the table was chunked in memory."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from corpus_assets.store.objects import Store

# LZ4 costs a fifth of zstd's time on text, which every stage reads.
_CODEC = "lz4"
_ROW_GROUP = 1 << 17


def put_table(store: Store, table: pa.Table) -> str:
    sink = pa.BufferOutputStream()
    with _writer(sink, table.schema) as writer:
        writer.write_table(table.combine_chunks(), row_group_size=_ROW_GROUP)
    return store.put(memoryview(sink.getvalue()))


def put_batches(store: Store, batches: pa.RecordBatchReader) -> str:
    """Stores a table too large to hold. The batches must have sizes that the rows alone decide."""
    with store.scratch() as draft:
        with _writer(str(draft), batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch, row_group_size=_ROW_GROUP)
        return store.adopt(draft)


def read_table(store: Store, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    with _opened(store, name) as file:
        return file.read(columns=columns, use_threads=False)


def read_parts(store: Store, name: str, columns: Sequence[str], **wanted: str) -> Iterator[pa.Table]:
    """The rows that have the wanted values, a row group at a time. Groups that can have none are not read."""
    with _opened(store, name) as file:
        for group in range(file.num_row_groups):
            facts = file.metadata.row_group(group)
            spans = {column.path_in_schema: column.statistics for column in map(facts.column, range(facts.num_columns))}
            if all(
                not spans[key].has_min_max or spans[key].min <= one <= spans[key].max for key, one in wanted.items()
            ):
                rows = file.read_row_group(group, [*columns, *wanted], use_threads=False)
                tests = [pc.equal(rows[key], one) for key, one in wanted.items()]
                yield rows.select(columns).filter(functools.reduce(pc.and_, tests))


@contextmanager
def _opened(store: Store, name: str) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(store.location(name), memory_map=True, page_checksum_verification=True) as file:
            yield file
    except (OSError, pa.ArrowInvalid) as error:
        raise store.damaged(name, error) from None


def put_bulk(store: Store, column: pa.ChunkedArray) -> str:
    """Stores a column of numbers uncompressed, so that any of its rows can be read in place."""
    values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    batch = pa.record_batch({"bulk": values})
    with store.scratch() as draft:
        with pa.ipc.new_file(str(draft), batch.schema) as writer:
            writer.write_batch(batch)
        return store.adopt(draft)


def read_bulk(store: Store, name: str) -> pa.Array:
    """The column stored by `put_bulk`, memory-mapped."""
    return pa.ipc.open_file(pa.memory_map(store.location(name))).get_batch(0).column(0)


def _writer(sink: object, schema: pa.Schema) -> pq.ParquetWriter:
    # Dictionaries and statistics of long texts cost time, and would copy text into the footer.
    short = [field.name for field in schema if field.name not in ("text", "meta", "content")]
    few = [name for name in short if not name.endswith("_id")]
    return pq.ParquetWriter(
        sink, schema, compression=_CODEC, use_dictionary=few, write_statistics=short, write_page_checksum=True
    )


@functools.lru_cache(maxsize=1 << 16)
def bulk_start(store: Store, name: str) -> int:
    """Where in its file the numbers of a bulk column of lists begin, for reading some without mapping it."""
    whole = pa.memory_map(store.location(name)).read_buffer()
    values = pa.ipc.open_file(whole).get_batch(0).column(0).values
    return int(values.buffers()[1].address - whole.address) if len(values) else 0
