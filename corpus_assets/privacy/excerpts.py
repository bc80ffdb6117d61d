"""The start of each document, masked, for wherever a document is shown."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.privacy.draft import Draft
from corpus_assets.privacy.masking import encoded, find, shown
from corpus_assets.privacy.stages import MaskSettings
from corpus_assets.stage.shard import Shard

_SHOWN = 160
_MARGIN = 240


def excerpt(*, shard: Shard, settings: MaskSettings) -> pa.Table:
    """Searched with a margin, so that the cut cannot leave half of an identifier unrecognised."""
    documents = shard.documents()
    heads = pc.utf8_slice_codeunits(documents["text"], 0, _SHOWN + _MARGIN).combine_chunks()
    starts = pc.utf8_slice_codeunits(heads, 0, _SHOWN).cast(pa.string())
    edited, masked = np.zeros(len(heads), bool), []
    found = find(heads, shown(settings)).hits
    for row, head in encoded(heads, found).items():
        cut = starts[row].as_buffer().size
        draft = Draft(head, "", "replace", code=False)
        if hits := [hit for hit in draft.with_repeats(found[row]) if hit.start < cut]:
            draft.text = draft.text[: max(cut, hits[-1].end)]
            draft.mask(hits)
            edited[row] = True
            masked.append(draft.text.decode()[:_SHOWN])
    excerpts = pc.replace_with_mask(starts, edited, pa.array(masked, pa.string()))
    return pa.table({"doc_id": documents["doc_id"], "excerpt": excerpts})
