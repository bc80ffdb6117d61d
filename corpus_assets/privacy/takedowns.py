"""The stages of a takedown. They load no compiled code while nothing is taken down."""

import msgspec

from corpus_assets.privacy.stages import TakedownSettings
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.declare import NoSettings
from corpus_assets.stage.sample import Sample
from corpus_assets.store.objects import Output


def pin_prints(*, sample: Sample, settings: TakedownSettings) -> Output:
    if not settings.takedowns.any:
        return Output({}, {"entries": 0, "unseen": []})
    from corpus_assets.privacy.listed import PRINTS_FILE, entries, gather_prints, mark, read_prints

    tables = [shard.outputs["extracted"].files["table"] for shard in sample.shards]
    known = read_prints(sample.store, sample.earlier) if sample.earlier else []
    prints = gather_prints(sample.store, settings.takedowns, tables, known)
    marks = set(map(mark, entries(settings.takedowns)))
    stats = {"entries": len(marks), "unseen": sorted(marks - {found.entry for found in prints})}
    return Output({PRINTS_FILE: sample.store.put(msgspec.json.encode(prints))}, stats)


def take_down(*, corpus: Corpus, settings: NoSettings) -> Output:
    """The listed documents, their copies, and every member of a cluster of duplicates that holds one."""
    with corpus.database() as db:
        db.execute("CREATE TABLE listed AS SELECT doc_id, takedown FROM admitted WHERE takedown NOT NULL")
        found = db.sql("""
            SELECT doc_id, 'taken_down' AS drop_reason, min(takedown) AS takedown FROM (
                FROM listed UNION ALL
                SELECT other.doc_id, takedown
                FROM listed JOIN duplicates USING (doc_id) JOIN duplicates other USING (dup_id)
            ) GROUP BY doc_id ORDER BY doc_id
        """)
        seen = {entry for (entry,) in db.sql("SELECT DISTINCT takedown FROM listed").fetchall()}
        unmatched = len(set(corpus.outputs["takedown_prints"].stats["unseen"]) - seen)
        return Output({"table": corpus.put(found)}, {"drop_reason.taken_down": len(found), "unmatched": unmatched})
