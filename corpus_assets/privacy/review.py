"""What a person should look at after masking: doubtful documents, and how far masking has moved each domain."""

from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.declare import NoSettings
from corpus_assets.store.objects import Output

_LIST = """
    SELECT doc_id, source, domain, unnest(review) AS reason, unnest(review_lines) AS line
    FROM (SELECT doc_id, review, review_lines FROM masked WHERE len(review) > 0) JOIN selection USING (doc_id)
    WHERE kept ORDER BY source, doc_id, reason
"""
_DRIFT = """
    SELECT domain, sum(coalesce(len(masks), 0)), sum(coalesce(placeholders, 0)), sum(tokens),
           sum(coalesce(words_moved, 0)), sum(words)
    FROM (SELECT s.doc_id, domain, tokens, words FROM selection s POSITIONAL JOIN signals WHERE kept)
    LEFT JOIN (FROM masked WHERE len(masks) > 0) USING (doc_id) GROUP BY domain ORDER BY domain
"""


def list_for_review(*, corpus: Corpus, settings: NoSettings) -> Output:
    """The list names documents and lines, and quotes nothing: what is in doubt is still unmasked."""
    with corpus.database(masked=lambda stats: any(name.startswith(("masks.", "review.")) for name in stats)) as db:
        db.execute(f"CREATE TABLE doubts AS {_LIST}")
        reasons = dict(db.sql("SELECT reason, count(*) FROM doubts GROUP BY 1 ORDER BY 1").fetchall())
        drift = {
            domain: {
                "masks": masks,
                "placeholders_per_million_tokens": round(1e6 * placeholders / max(tokens, 1), 1),
                "shift": round(moved / max(words, 1), 6),
            }
            for domain, masks, placeholders, tokens, moved, words in db.sql(_DRIFT).fetchall()
        }
        return Output({"table": corpus.put(db.sql("FROM doubts"))}, {"reasons": reasons, "drift": drift})
