"""The start of each document, masked, for wherever a document is shown."""

import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.privacy.draft import Draft
from corpus_assets.privacy.masking import find, shown
from corpus_assets.privacy.stages import MaskSettings
from corpus_assets.stage.shard import Shard

_SHOWN = 160
_MARGIN = 240


def excerpt(*, shard: Shard, settings: MaskSettings) -> pa.Table:
    """Searched with a margin, so that the cut cannot leave half of an identifier unrecognised."""
    documents = shard.documents()
    heads = pc.utf8_slice_codeunits(documents["text"], 0, _SHOWN + _MARGIN)
    excerpts = pc.utf8_slice_codeunits(heads, 0, _SHOWN).to_pylist()
    for row, hits in find(heads, shown(settings)).hits.items():
        cut = len(excerpts[row].encode())
        draft = Draft(heads[row].as_buffer().to_pybytes(), "", "replace", code=False)
        if hits := [hit for hit in draft.with_repeats(hits) if hit.start < cut]:
            draft.text = draft.text[: max(cut, hits[-1].end)]
            draft.mask(hits)
            excerpts[row] = draft.text.decode()[:_SHOWN]
    return pa.table({"doc_id": documents["doc_id"], "excerpt": pa.array(excerpts, pa.string())})
