"""Documents are joined by place, and views are made on demand. Both must give what the plain way gives."""

import pytest

from corpus_assets.lineage.pairs import pair_states, pair_tables
from corpus_assets.store.snapshots import Snapshots
from corpus_assets.store.views import connect, scan
from tests.prose import english


def test_pairs_by_place_equal_pairs_by_id(story):
    (story.root / "data/zh/2026-03-02.jsonl").unlink()
    story.deliver("en", [english(n) for n in range(3, 9)], "2026-03-01.jsonl")
    story.build()
    snapshots = Snapshots(story.project.store)
    states = [snapshots.state(snapshot) for snapshot in snapshots.history()]
    for before in states[::2]:
        for after in states:
            with connect() as placed, connect() as plain:
                pair_states(placed, snapshots.store, before, after)
                tables = [state.whole["selection"][""].files["table"] for state in (before, after)]
                pair_tables(plain, *(scan(snapshots.store, [table]) for table in tables))
                query = "FROM pairs ORDER BY doc_id"
                assert placed.sql(query).fetchall() == plain.sql(query).fetchall()


def test_documents_has_each_one_s_own_fate_and_last_edit(story):
    story.deliver("en", [english(90), f"{english(91)} Write to ann@example.org today."], "2026-03-05.jsonl")
    story.build()
    plain = """
        SELECT doc_id, kept, s.tokens, if(kept, coalesce(m.text, c.text, t.text, x.text), NULL)
        FROM extracted x JOIN selection s USING (doc_id) LEFT JOIN text t USING (doc_id)
        LEFT JOIN cuts c USING (doc_id) LEFT JOIN masked m USING (doc_id) ORDER BY 1
    """
    found = story.sql("SELECT doc_id, kept, tokens, text FROM documents ORDER BY 1")
    assert found == story.sql(plain) and "[EMAIL]" in str(found)


@pytest.mark.parametrize(
    "query",
    [
        'SELECT count(*) FROM main."Documents" WHERE doc_id IN (SELECT doc_id FROM signals)',
        "WITH documents AS (FROM tokens) SELECT count(*) FROM documents",
        "WITH mine AS (FROM mixture) SELECT count(DISTINCT mixture) FROM mine",
        "SELECT count(*) FROM information_schema.tables",
        "SELECT count(*) FROM duckdb_views() JOIN (FROM documents LIMIT 1) ON true",
        "SELECT count(*) FROM query_table('selection')",
        "SELECT count(*) FROM (SHOW TABLES)",
        "CREATE TABLE mine AS FROM verdicts; SELECT count(*) FROM mine",
    ],
)
def test_a_query_sees_what_it_would_in_the_whole_catalog(story, query):
    assert [tuple(row.values()) for row in story.json("sql", query)] == story.sql(query)


def test_a_document_is_found_by_its_file_and_line(story):
    for name in ("2026-03-09.jsonl:2", "data/zh/2026-03-09.jsonl:2", f"{story.root}/data/zh/2026-03-09.jsonl:2"):
        assert story.json("why", name)["source_id"] == "zh/2026-03-09/1"
    assert "several" in story.refusal("why", "2026-03-01.jsonl:2")
    assert story.json("why", "data/en/2026-03-01.jsonl:2")["source_id"] == "en/2026-03-01/1"
    story.deliver("bare", [{"text": english("bare")}], "it's.jsonl")
    story.build()
    refusal = story.refusal("why", "it's.jsonl:9")
    assert "bare  (it's.jsonl:1)" in refusal and "None" not in refusal
