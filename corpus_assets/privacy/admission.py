"""Decides which documents may not be released. It reads no text unless something is taken down."""

from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.privacy.licences import refusal
from corpus_assets.privacy.stages import AdmissionSettings
from corpus_assets.stage.shard import Shard

_USUAL_FIELDS = ("license", "licence", "licenses")


def admit(*, shard: Shard, settings: AdmissionSettings) -> pa.Table:
    """`record_license` is the record's own licence, where it has one that allows the project's use.

    `takedown` only marks a document. It is dropped after dedup, so that its whole cluster can go with it.
    """
    records = shard.table("extracted", "meta")
    licences = _record_licences(records["meta"], settings.field)
    named = pc.unique(licences).drop_null().to_pylist()
    allowed = [name for name in named if not refusal(name, settings.use, settings.declared)]
    passes = pc.is_in(licences, pa.array(allowed, pa.string()))
    unlicensed = pc.invert(passes if settings.per_record else pc.or_(passes, pc.is_null(licences)))
    dense = pc.is_in(records["doc_id"], _dense(shard, settings))
    reasons = pc.case_when(pc.make_struct(unlicensed, dense, field_names=["a", "b"]), "unlicensed", "personal_data")
    marks = {
        "record_license": pc.if_else(passes, licences, None),
        "takedown": _takedowns(shard, settings, len(records)),
    }
    return pa.table({"doc_id": records["doc_id"], "drop_reason": reasons, **marks})


def _takedowns(shard: Shard, settings: AdmissionSettings, count: int) -> pa.Array:
    if not settings.takedowns.any:
        return pa.nulls(count, pa.string())
    from corpus_assets.privacy.listed import COLUMNS, find_listed, read_prints

    prints = read_prints(shard.store, shard.outputs["takedown_prints"])
    found = find_listed(shard.table("extracted", *COLUMNS, "text"), settings.takedowns, prints)
    return pa.array(map(found.get, range(count)), pa.string())


def _dense(shard: Shard, settings: AdmissionSettings) -> pa.Array:
    if settings.dense_share is False:
        return pa.array([], pa.string())
    masked = shard.table("masked", "identifiers", "masked_share")
    many = pc.greater_equal(masked["identifiers"], settings.dense_count)
    dense = pc.and_(many, pc.greater_equal(masked["masked_share"], settings.dense_share))
    return masked["doc_id"].filter(dense).combine_chunks()


def _record_licences(meta: pa.ChunkedArray, field: str | bool | None) -> pa.Array:
    paths = [
        name.split(".") for name in ([field] if isinstance(field, str) else _USUAL_FIELDS if field is None else ())
    ]
    if field is None:
        paths += [["metadata", name] for name in _USUAL_FIELDS] + [["meta", name] for name in _USUAL_FIELDS]
    found: list[str | None] = [None] * len(meta)
    if paths:
        likely = pc.match_substring(meta, '"licen' if field is None else f'{paths[0][-1]}"').combine_chunks()
        for row, text in zip(pc.indices_nonzero(likely).to_pylist(), meta.filter(likely).to_pylist(), strict=True):
            record = msgspec.json.decode(text)
            found[row] = next(filter(None, (_expression(_at(record, path)) for path in paths)), None)
    return pa.array(found, pa.string())


def _at(record: Any, path: list[str]) -> Any:
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record


def _expression(value: Any) -> str | None:
    """Every licence in a list applies."""
    if isinstance(value, list):
        parts = [part for part in map(_expression, value) if part]
        return " AND ".join(f"({part})" if " " in part else part for part in parts) or None
    if isinstance(value, dict):
        return _expression(value.get("spdx_id") or value.get("name") or "unknown")
    return None if value is None else str(value).strip() or None
