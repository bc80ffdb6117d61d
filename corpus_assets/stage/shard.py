"""What a shard stage is handed: its declared inputs for some documents of one partition and one domain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.stage.declare import EDITS
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.tables import read_bulk, read_table

# A conversation is one text with this character between its turns, and a `roles` list that names each turn. Intake
# removes the character from all other text, so an edit within a turn needs no bookkeeping to keep the structure.
TURN_BREAK = "\x1e"


@dataclass(frozen=True)
class Shard:
    store: Store
    source: str
    domain: str
    outputs: Mapping[str, Output]
    """The declared inputs, by stage: the shard's own, and unpartitioned ones such as pins."""
    only: pa.Array | None = None
    """The `doc_id`s in view; None is all."""
    held: dict[str, pa.Table] = field(default_factory=dict, compare=False)
    """Tables already in memory, by digest. The stages that run on a shard in turn share it, so text is read once."""

    def narrowed(self, doc_ids: pa.Array) -> Shard:
        return replace(self, only=doc_ids)

    def table(self, stage: str, *columns: str) -> pa.Table:
        """An input's rows for the documents in view, in shard order: `doc_id` and these columns, or all."""
        table = self._columns(self.outputs[stage].files["table"], ("doc_id", *columns) if columns else None)
        if self.only is None or (len(self.only) == len(table) and table["doc_id"].equals(pa.chunked_array(self.only))):
            return table
        return table.filter(pc.is_in(table["doc_id"], self.only))

    def documents(self, *columns: str) -> pa.Table:
        """`doc_id`, these columns of `extracted`, and `text` with the edits of the declared inputs applied."""
        table = self.table("extracted", *columns, "text")
        text = table["text"]
        for stage in EDITS:
            if stage in self.outputs:
                edits = self.table(stage, "text")
                edited = edits["text"]
                if edited.null_count < len(edited):
                    if len(edits) != len(table):
                        edited = edited.take(pc.index_in(table["doc_id"], edits["doc_id"].combine_chunks()))
                    text = pc.coalesce(edited, text)
        return table.set_column(table.num_columns - 1, "text", text)

    def bulk(self, stage: str) -> pa.Array:
        """An input's bulk column, for every row of its table."""
        return read_bulk(self.store, self.outputs[stage].files["bulk"])

    def _columns(self, name: str, columns: Sequence[str] | None) -> pa.Table:
        if name in self.held:
            return self.held[name].select(columns) if columns else self.held[name]
        if columns and "text" not in columns:
            return read_table(self.store, name, columns)
        self.held[name] = read_table(self.store, name)
        return self._columns(name, columns)
