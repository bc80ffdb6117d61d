"""Masks the personal data in texts, and scans the result again."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.privacy.detection import Findings, Hit, detect, disjoint, is_allowed
from corpus_assets.privacy.draft import Draft
from corpus_assets.privacy.names import all_names, contact_names
from corpus_assets.privacy.recognisers.people import CUE
from corpus_assets.privacy.stages import MaskSettings
from corpus_assets.recipe.pii import Pii
from corpus_assets.stage.shard import Shard
from corpus_assets.text.buffers import utf8

Texts: TypeAlias = pa.Array | pa.ChunkedArray

# Masking one thing can lay bare its neighbour, so what the rescan finds is masked too, and scanned again.
_MOST_ROUNDS = 4
_WORDS = pa.list_(pa.string())


def settings_of(pii: Pii | None = None, *, code: bool = False) -> MaskSettings:
    """For text outside any domain."""
    given: dict[str, Any] = dict(pii or Pii()) | {"code": code}
    return MaskSettings(**{field.name: given[field.name] for field in dataclasses.fields(MaskSettings)})


def mask_shard(*, shard: Shard, settings: MaskSettings) -> pa.Table:
    documents = shard.documents("roles")
    table = mask(documents["text"], settings, documents["doc_id"], pc.is_valid(documents["roles"]))
    return table.add_column(0, "doc_id", documents["doc_id"])


def mask_texts(texts: Texts, settings: MaskSettings | None = None) -> Texts:
    """With placeholders, for any text that is shown or leaves by another way than a release. JSON stays JSON."""
    return pc.coalesce(mask(texts, shown(settings or settings_of()))["text"], texts.cast(pa.large_string()))


def shown(settings: MaskSettings) -> MaskSettings:
    return dataclasses.replace(settings, strategy="replace", keep=(), code=False)


def mask(texts: Texts, settings: MaskSettings, doc_ids: Texts | None = None, chats: Texts | None = None) -> pa.Table:
    """One row a text; docs/privacy.md describes the columns. `text` is null where nothing was masked."""
    found = find(texts, settings)
    reviews = {row: _reviews(text, found, row) for row, text in encoded(texts, found.doubts).items()}
    originals, rows = encoded(texts, found.hits), pa.array(list(found.hits), pa.int64())
    ids = (rows.cast(pa.string()) if doc_ids is None else doc_ids.take(rows)).to_pylist()
    are_chats = [False] * len(rows) if chats is None else chats.take(rows).to_pylist()
    drafts = {
        row: Draft(text, doc_id, settings.strategy or ("synthesize" if chat else "replace"), settings.code)
        for (row, text), doc_id, chat in zip(originals.items(), ids, are_chats, strict=True)
    }
    left = _settle(drafts, dict(found.hits), settings)
    drafts = {row: draft for row, draft in drafts.items() if draft.kinds}
    shares = {row: draft.removed_bytes / len(originals[row]) for row, draft in drafts.items()}

    def column(values: Mapping[int, Any], default: Any, kind: pa.DataType) -> pa.Array:
        places = np.zeros(len(texts), np.int64)
        places[list(values)] = np.arange(1, len(values) + 1)
        return pa.array([default, *values.values()], kind).take(places)

    return pa.table(
        {
            "masks": column({row: draft.kinds for row, draft in drafts.items()}, [], _WORDS),
            "identifiers": column({row: len(draft.values) for row, draft in drafts.items()}, 0, pa.int32()),
            "masked_share": column(shares, 0, pa.float64()),
            "placeholders": column({row: draft.placeholders for row, draft in drafts.items()}, 0, pa.int32()),
            "words_moved": column({row: draft.words_moved for row, draft in drafts.items()}, 0, pa.int32()),
            "unmasked": column({row: [hit.kind for hit in hits] for row, hits in left.items()}, [], _WORDS),
            "review": column({row: list(lines) for row, lines in reviews.items()}, [], _WORDS),
            "review_lines": column(
                {row: [*lines.values()] for row, lines in reviews.items()}, [], pa.list_(pa.int32())
            ),
            "text": column({row: draft.text for row, draft in drafts.items()}, None, pa.large_string()),
        }
    )


def find(texts: Texts, settings: MaskSettings) -> Findings:
    """Every identifier and name. Each text's hits are in order and do not overlap."""
    found = detect(*utf8(texts), settings)
    anchors = {row: disjoint(hits) for row, hits in found.hits.items()}
    names = list(contact_names(encoded(texts, anchors), anchors))
    if settings.names == "all":
        names += all_names(texts.fill_null("").to_pylist(), settings.name_model)
    for row, name in names:
        if not is_allowed(name.value, settings.allow):
            found.hits[row].append(name)
    hits = {row: disjoint(hit for hit in hits if hit.kind != CUE) for row, hits in found.hits.items()}
    return Findings({row: hits[row] for row in sorted(hits) if hits[row]}, found.doubts)


def encoded(texts: Texts, rows: Collection[int]) -> dict[int, bytes]:
    chosen = texts.take(pa.array(list(rows), pa.int64())).cast(pa.large_binary())
    return dict(zip(rows, chosen.to_pylist(), strict=True))


def _settle(drafts: Mapping[int, Draft], left: dict[int, list[Hit]], settings: MaskSettings) -> dict[int, list[Hit]]:
    """Masks and rescans until nothing changes. Returns what each text's last scan found besides our substitutes."""
    for _ in range(_MOST_ROUNDS):
        changed = []
        for row, hits in left.items():
            if wanted := [hit for hit in hits if hit.kind not in settings.keep]:
                drafts[row].mask(drafts[row].with_repeats(wanted))
                changed.append(row)
        if not changed:
            break
        again = detect(*utf8(pa.array([drafts[row].text for row in changed], pa.large_string())), settings).hits
        for place, row in enumerate(changed):
            kept_names = [hit for hit in left[row] if hit.kind == "NAME" and "NAME" in settings.keep]
            left[row] = disjoint(_identifiers(again.get(place, ())), drafts[row].ours) + kept_names
    return left


def _identifiers(hits: Sequence[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.kind not in (CUE, "NAME", "AGE", "BIRTH_DATE")]


def _reviews(text: bytes, found: Findings, row: int) -> dict[str, int]:
    """Each reason to review the text, with the first line at which it arose. A doubt that was masked anyway is none."""
    doubts = [Hit(at, at + 1, reason, "") for reason, at in found.doubts[row]]
    masked = [hit for hit in found.hits.get(row, ()) if hit.kind not in ("AGE", "BIRTH_DATE")]
    first = {doubt.kind: doubt.start for doubt in reversed(disjoint(doubts, masked))}
    return {reason: text.count(b"\n", 0, first[reason]) + 1 for reason in sorted(first)}
