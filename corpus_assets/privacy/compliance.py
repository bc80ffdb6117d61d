"""The record of the gate that a release carries: every verdict with its evidence, the waivers and the sources."""

from collections import defaultdict
from typing import Any

from corpus_assets.errors import RecipeError
from corpus_assets.privacy.items import Undertakings, judge_recipe, judge_rescan, waived, waiver_hint
from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.objects import Output

_SOURCES = """
    SELECT source, count(*) FILTER (kept), coalesce(sum(tokens) FILTER (kept), 0),
           count(*) FILTER (drop_reason = 'unlicensed'), count(*) FILTER (drop_reason = 'taken_down')
    FROM selection GROUP BY source
"""
_RECORD_LICENCES = """
    SELECT source, list(DISTINCT record_license ORDER BY record_license)
    FROM admitted JOIN selection USING (doc_id) WHERE kept AND record_license NOT NULL GROUP BY source
"""
_LEFT = """
    SELECT source, domain, kind, count(*)
    FROM (SELECT doc_id, unnest(unmasked) AS kind FROM masked) JOIN selection USING (doc_id)
    WHERE kept GROUP BY ALL ORDER BY ALL
"""


def record_compliance(*, corpus: Corpus, settings: Undertakings) -> Output:
    left: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    deliveries: dict[str, list[str]] = defaultdict(list)
    for partition in corpus.partitions:
        deliveries[partition.source] += [partition.date] if partition.shards else []
    with corpus.database() as db:
        counts = {source: rest for source, *rest in db.sql(_SOURCES).fetchall()}
        licences = dict(db.sql(_RECORD_LICENCES).fetchall())
        for source, domain, kind, count in db.sql(_LEFT).fetchall():
            left[source][domain, kind] = count
    sources: list[dict[str, Any]] = [
        {
            "source": name,
            "origin": settings.origins[name],
            "license": settings.licenses[name],
            "record_licenses": licences.get(name, []),
            "region": settings.regions[name],
            "expires": settings.expires[name],
            "deliveries": deliveries[name],
        }
        | dict(zip(("documents", "tokens", "unlicensed", "taken_down"), counts.get(name, (0,) * 4), strict=True))
        for name in sorted(settings.licenses)
    ]
    rescans = [judge_rescan(row["source"], row["documents"], left[row["source"]]) for row in sources]
    verdicts = [*judge_recipe(settings, None), *waived(settings, rescans)]
    if blocked := [verdict for verdict in verdicts if verdict.status == "blocked"]:
        lines = [*(verdict.message for verdict in blocked), waiver_hint(blocked[0])]
        raise RecipeError("\n".join(lines), *blocked[0].key)
    items = [
        {"item": verdict.item, "subject": verdict.subject, "status": verdict.status, "evidence": verdict.evidence}
        for verdict in sorted(verdicts, key=lambda verdict: (verdict.item, verdict.subject))
    ]
    waivers = [dict(sorted(waiver.items())) for waiver in settings.waivers]
    typed = [item for item in items if item["item"] in ("region", "labels") and ":" in item["evidence"]]
    _mask(
        [
            *((row, "origin") for row in sources),
            *((row, "reason") for row in waivers),
            *((row, "evidence") for row in typed),
        ]
    )
    return Output(
        {}, {"use": settings.use, "region": settings.region, "sources": sources, "items": items, "waivers": waivers}
    )


def _mask(cells: list[tuple[dict[str, Any], str]]) -> None:
    """Free text from the recipe leaves with the card, so it is masked like any other."""
    if cells := [(row, name) for row, name in cells if row[name]]:
        import pyarrow as pa

        from corpus_assets.privacy.masking import mask_texts

        for (row, name), text in zip(
            cells, mask_texts(pa.array(row[name] for row, name in cells)).to_pylist(), strict=True
        ):
            row[name] = text
