"""The `eval_index` stage. With no evaluation set it does nothing, and imports no compiled code."""

from corpus_assets.dedup.stages import EvalSettings
from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.objects import Output


def index_evals(*, corpus: Corpus, settings: EvalSettings) -> Output:
    if not settings.evals:
        return Output({}, {"evals": {}})
    from corpus_assets.dedup.probes import build_index

    return build_index(corpus.store, settings.evals)
