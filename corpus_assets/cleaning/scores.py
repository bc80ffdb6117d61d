"""The costly tier, run only on what the cheap rules passed. A document's row depends on no other document."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.cleaning.classifiers import classifier_scores
from corpus_assets.cleaning.perplexity import perplexity_scores
from corpus_assets.cleaning.stages import ScoreSettings
from corpus_assets.cleaning.syntax import syntax_errors
from corpus_assets.stage.shard import Shard


def score(*, shard: Shard, settings: ScoreSettings) -> pa.Table:
    documents = shard.documents("language", "meta", "source_file")
    texts, classifiers = documents["text"], shard.outputs["classifiers"]
    scores = perplexity_scores(
        shard.store, shard.outputs["ngrams"], settings.perplexity.model, texts, documents["language"]
    )
    scores["sensitive_score"] = np.full(len(texts), np.nan)
    for name, classifier in sorted(settings.classifiers.items()):
        if name == settings.judge:
            chosen = pc.list_value_length(shard.table("signals", "sensitive")["sensitive"]).to_numpy() > 0
            scores["sensitive_score"][chosen] = classifier_scores(
                shard.store, classifiers, name, classifier, texts.filter(chosen)
            )
        else:
            scores[name] = classifier_scores(shard.store, classifiers, name, classifier, texts)
    columns = {name: pa.array(values.round(4), from_pandas=True) for name, values in scores.items()}
    syntax = syntax_errors(documents) if settings.groups else pa.nulls(len(texts), pa.int8())
    return pa.table({"doc_id": documents["doc_id"], "syntax_errors": syntax, **columns})
