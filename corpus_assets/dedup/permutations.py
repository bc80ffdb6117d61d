"""The MinHash permutations, which come from datasketch so that our signatures are its signatures."""

import numpy as np
from numpy.typing import NDArray

from corpus_assets.partial_import import import_parts
from corpus_assets.stage.declare import NoSettings
from corpus_assets.stage.sample import Sample
from corpus_assets.store.objects import Output, Store

SIZE = 128
SHINGLE = 5
SEED = 1
SCHEME = "affine32"


def draw_permutations(*, sample: Sample, settings: NoSettings) -> Output:
    datasketch = import_parts("datasketch", MinHash="minhash")  # the whole of it would load SciPy
    permutations = datasketch.MinHash(num_perm=SIZE, seed=SEED, scheme=SCHEME).permutations
    return Output({"permutations.u32": sample.store.put(permutations.astype("<u4").tobytes())}, {"scheme": SCHEME})


def read_permutations(store: Store, pin: Output) -> NDArray[np.uint32]:
    """The multipliers and the addends, as two rows."""
    return np.frombuffer(store.read(pin.files["permutations.u32"]), "<u4").reshape(2, SIZE)
