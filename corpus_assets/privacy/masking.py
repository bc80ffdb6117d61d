"""Replaces the identifiers in texts with placeholders."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.privacy.prefilter import find_windows
from corpus_assets.privacy.recognisers import recognisers
from corpus_assets.privacy.stages import MaskSettings
from corpus_assets.recipe.pii import Pii
from corpus_assets.stage.shard import Shard
from corpus_assets.text.buffers import utf8

_HALF_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}


def mask_shard(*, shard: Shard, settings: MaskSettings) -> pa.Table:
    documents = shard.documents()
    table = _masked(documents["text"], Pii(allow=settings.allow)).add_column(0, "doc_id", documents["doc_id"])
    table = table.append_column("identifiers", pc.list_value_length(table["masks"]))
    table = table.append_column("masked_share", pa.repeat(0.0, len(table)))
    return table.append_column("unmasked", pa.array([[]] * len(table), pa.list_(pa.string())))


def mask_texts(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """For any text that is shown or leaves the store by another way than a release."""
    return pc.coalesce(_masked(texts, Pii())["text"], texts.cast(pa.large_string()))


def _masked(texts: pa.Array | pa.ChunkedArray, pii: Pii) -> pa.Table:
    """The kinds that were masked in each text, and the text, which is null if there were none."""
    data, offsets = utf8(texts)
    edits = defaultdict(list)
    for row, first, last in find_windows(data, offsets):
        window = data[first:last].tobytes().decode()
        for start, end, kind in _identifiers(window.translate(_HALF_WIDTH), pii):
            edits[row].append((first + len(window[:start].encode()), first + len(window[:end].encode()), kind))
    kinds: list[list[str]] = [[]] * len(texts)
    changed: list[bytes | None] = [None] * len(texts)
    for row, found in edits.items():
        parts, at = [], offsets[row]
        for start, end, kind in found:
            parts += [data[at:start].tobytes(), f"[{kind}]".encode()]
            at = end
        changed[row] = b"".join([*parts, data[at : offsets[row + 1]].tobytes()])
        kinds[row] = [kind for *_, kind in found]
    return pa.table({"masks": pa.array(kinds, pa.list_(pa.string())), "text": pa.array(changed, pa.large_string())})


def _identifiers(window: str, pii: Pii) -> Iterator[tuple[int, int, str]]:
    found: list[tuple[int, int, str]] = []
    for recogniser in recognisers():
        for hit in recogniser.analyze(window, recogniser.supported_entities):
            if not any(start < hit.end and hit.start < end for start, end, _ in found):
                found.append((hit.start, hit.end, hit.entity_type))
    return ((start, end, kind) for start, end, kind in sorted(found) if window[start:end] not in pii.allow)
