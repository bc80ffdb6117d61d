"""The compliance record that a release carries."""

from corpus_assets.privacy.stages import ComplianceSettings
from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.objects import Output


def record_compliance(*, corpus: Corpus, settings: ComplianceSettings) -> Output:
    with corpus.database() as db:
        rows = db.sql("SELECT source, count(*), sum(tokens) FROM selection WHERE kept GROUP BY 1 ORDER BY 1").fetchall()
    sources = [
        {
            "source": source,
            "license": settings.licenses[source],
            "expires": settings.expires[source],
            "documents": documents,
            "tokens": tokens,
        }
        for source, documents, tokens in rows
    ]
    return Output({}, {"use": settings.use, "sources": sources})
