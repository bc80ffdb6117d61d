"""Clusters some documents by the terms in their excerpts."""

from typing import Any

import polars as pl

from corpus_assets.cleaning.lists import built_in
from corpus_assets.labeling.clusters import Vectors, cluster
from corpus_assets.store.objects import Store
from corpus_assets.store.tables import read_table

RARE = 0.01
_TERMS, _LEAST_USES = 8, 3
# Too common to tell topics apart, though they are no sign of running text.
_VAGUE = (
    "about after all also any before both each get here how just like made make many more most much new now one only "
    "other our out over same some such than then two under use used very way well what when where which while who your"
)


def topics_of(store: Store, tables: list[str], most: int) -> list[dict[str, Any]]:
    sample = pl.DataFrame(schema={"doc_id": pl.String, "excerpt": pl.String})
    for name in tables:
        sample = pl.concat([sample, pl.DataFrame(read_table(store, name))]).bottom_k(most, by="doc_id")
    return find_topics(sample.sort("doc_id"))


def find_topics(sample: pl.DataFrame) -> list[dict[str, Any]]:
    """The largest first. Documents that share no term with others belong to none."""
    uses = _terms(sample)
    if uses.is_empty():
        return []
    terms, documents = uses["term"].unique().sort(), uses["row"].unique().sort()
    row, term = ((uses[name].rank("dense") - 1).cast(pl.Int64).to_numpy() for name in ("row", "term"))
    found = cluster(Vectors.weighted(row, term))
    return [
        {
            "topic": number,
            "share": round(topic.size / len(sample), 4),
            "sampled": topic.size,
            "rare": topic.size < RARE * len(sample),
            "terms": terms.gather(topic.terms[:_TERMS]).to_list(),
            "doc_id": sample["doc_id"][documents[topic.typical]],
        }
        for number, topic in enumerate(found, 1)
    ]


def _terms(sample: pl.DataFrame) -> pl.DataFrame:
    """The words of each row, and its pairs of Han characters, less function words and placeholders."""
    common = [word for words in built_in("function_words").values() for word in words] + _VAGUE.split()
    han = "".join(word for word in common if len(word) == 1 and not word.isascii())
    text = pl.col("excerpt").str.replace_all(rf"\[[A-Z_]+\]|https?://\S+|[{han}]", " ").str.to_lowercase()
    runs = sample.with_row_index("row").select("row", term=text.str.extract_all(r"\p{Han}{2,}|[\p{L}--\p{Han}]{3,24}"))
    runs, term = runs.explode("term").drop_nulls(), pl.col("term")
    chinese = term.str.contains(r"^\p{Han}")
    places = runs.filter(chinese).with_columns(at=pl.int_ranges(term.str.len_chars() - 1)).explode("at")
    uses = pl.concat([runs.filter(~chinese), places.select("row", term.str.slice(pl.col("at"), 2))]).unique()
    return uses.filter(pl.len().over("term") >= _LEAST_USES, ~term.is_in(common)).sort("row", "term")
