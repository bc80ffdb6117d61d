"""A snapshot's metadata, which leads from a release back to the asset, partition and key that changed it."""

from typing import Any
from urllib.parse import quote

import dagster as dg

from corpus_assets import markdown
from corpus_assets.engine.causes import Comparison
from corpus_assets.engine.graph import PARTITIONED, STAGES
from corpus_assets.engine.snapshot import all_causes
from corpus_assets.store.snapshots import Snapshots

REPORTS = "/reports"
_MOST_CAUSES = 20
_MOST_LINKS = 6


def describe_snapshot(snapshots: Snapshots, comparison: Comparison | None) -> dict[str, Any]:
    snapshot = snapshots.find()
    selection = snapshot.whole["selection"][""].stats
    found: dict[str, Any] = {
        "snapshot": snapshot.id,
        "message": snapshot.message,
        "report": dg.MetadataValue.url(f"{REPORTS}/{quote(snapshot.id)}"),
    }
    if comparison:
        found |= _changes(comparison)
    for name, release in snapshot.releases.items():
        found[f"release {name}"] = dg.MetadataValue.path(snapshots.store.release_folder(release.stats["folder"]))
    found |= {"documents kept": selection["kept"], "tokens kept": selection["tokens"]}
    return found | {f"tokens of {domain}": row["tokens"] for domain, row in selection["domains"].items()}


def _changes(comparison: Comparison) -> dict[str, Any]:
    """Each cause, with links to where it entered."""
    lines = []
    links: dict[str, Any] = {}
    for cause in all_causes(comparison)[:_MOST_CAUSES]:
        asset = cause.asset
        changed = comparison.changed(asset) or [] if asset in PARTITIONED else []
        keys = [key for key in changed if cause in comparison.causes(asset, key)]
        places = [f"[{markdown.escape(key)}]({_page(asset, key)})" for key in keys[:_MOST_LINKS]]
        more = f" and {len(keys) - _MOST_LINKS} more" if keys[_MOST_LINKS:] else ""
        where = f"[{asset}]({_page(asset)})" + (f" in {', '.join(places)}{more}" if places else "")
        lines.append(f"{markdown.escape(cause.text)}\\\nentered at {where}")
        if not links and asset in STAGES:
            links = {"entered at": dg.MetadataValue.asset(dg.AssetKey(asset))}
    return links | {"what changed": dg.MetadataValue.md("\n\n".join(lines))} if lines else {}


def _page(asset: str, key: str = "") -> str:
    return f"/assets/{asset}" + (f"?view=partitions&partition={quote(key, safe='')}" if key else "")
