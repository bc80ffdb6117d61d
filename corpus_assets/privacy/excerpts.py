"""The start of each document, masked, for wherever a document is shown."""

import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.privacy.masking import mask_texts
from corpus_assets.privacy.stages import MaskSettings
from corpus_assets.stage.shard import Shard

_SHOWN = 160
_MARGIN = 120


def excerpt(*, shard: Shard, settings: MaskSettings) -> pa.Table:
    """Masked with a margin and then cut, so that the cut cannot leave half of an identifier unrecognised."""
    documents = shard.documents()
    masked = mask_texts(pc.utf8_slice_codeunits(documents["text"], 0, _SHOWN + _MARGIN))
    return pa.table({"doc_id": documents["doc_id"], "excerpt": pc.utf8_slice_codeunits(masked, 0, _SHOWN)})
