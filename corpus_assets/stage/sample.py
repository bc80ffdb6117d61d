"""What a pinned stage is handed: a seeded sample of the corpus that no threshold affects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output, Store

# More shards than this add reading time and no variety.
_MOST_SHARDS = 256


@dataclass(frozen=True)
class Sample:
    store: Store
    shards: Sequence[Shard]
    """The `extracted` shards of the pin's scope."""
    mask: Callable[[pa.ChunkedArray], pa.Array]
    """Masks personal data, since pins leave the project with its recipe."""
    earlier: Output | None = None
    """For a cumulative pin, the one that this replaces."""

    @property
    def size(self) -> int:
        """The bytes of text that there are to draw from."""
        return sum(shard.outputs["extracted"].stats["bytes"] for shard in self.shards)

    def documents(self, *columns: str, size: int, longest: int = 20_000) -> pa.Table:
        """About `size` bytes of masked `text`, each document cut to `longest` characters, in order of `doc_id`.

        A `doc_id` is a hash, so taking the lowest is a random draw that needs no seed.
        """
        shards = sorted(self.shards, key=lambda shard: shard.outputs["extracted"].files["table"])[:_MOST_SHARDS]
        whole = sum(shard.outputs["extracted"].stats["bytes"] for shard in shards)
        parts = []
        for shard in shards:
            table = shard.documents(*columns)
            shard.held.clear()
            quota = size * shard.outputs["extracted"].stats["bytes"] / max(whole, 1)
            order = pc.sort_indices(table["doc_id"]).to_numpy()
            sizes = np.minimum(pc.binary_length(table["text"]).to_numpy()[order], 2 * longest)
            parts.append(table.take(order[: np.searchsorted(np.cumsum(sizes), quota) + 1]))
        table = pa.concat_tables(parts).sort_by("doc_id")
        # Masked with a margin and then cut, so that the cut cannot leave half of an identifier unrecognised.
        text = self.mask(pc.utf8_slice_codeunits(table["text"], 0, longest + 1000))
        return table.set_column(table.num_columns - 1, "text", pc.utf8_slice_codeunits(text, 0, longest))
