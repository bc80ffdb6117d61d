"""Numbers that can be followed through history, such as `tokens:web`. They come from manifests alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from corpus_assets.errors import CorpusError, nearest
from corpus_assets.store.snapshots import Snapshot

_OF_SELECTION = ("tokens", "kept", "documents", "dropped", "duplicates")
_OF_MIXTURE = {"share": "achieved", "epochs": "epochs", "released": "tokens"}
_SPELLINGS = {
    "kept_tokens": "tokens",
    "tokens_kept": "tokens",
    "kept_documents": "kept",
    "kept_docs": "kept",
    "documents_kept": "kept",
    "achieved": "share",
}


@dataclass(frozen=True)
class Metric:
    name: str
    """One of the names above, or a drop reason."""
    domain: str | None

    @classmethod
    def parse(cls, text: str, history: Sequence[Snapshot]) -> Metric:
        """`NAME` or `NAME:DOMAIN`, in either order and with any usual separator."""
        funnels = [snapshot.whole["selection"][""].stats["domains"] for snapshot in history]
        domains = {domain for funnel in funnels for domain in funnel}
        reasons = {
            name.partition(".")[2] for funnel in funnels for row in funnel.values() for name in row if "." in name
        }
        names = {*_OF_SELECTION, *_OF_MIXTURE, *reasons}
        for domain in (None, *sorted(domains, key=len, reverse=True)):
            rest = re.sub(rf"(?<![^\W_]){re.escape(domain)}(?![^\W_])", " ", text, count=1) if domain else text
            words = [word for word in re.findall(r"[^\W_]+", rest.lower()) if word not in ("domain", "domains", "of")]
            name = _SPELLINGS.get("_".join(words), "_".join(words))
            if name in names:
                return cls(name, domain)
        name, _, domain = text.partition(":")
        if _SPELLINGS.get(name, name) in names:
            raise CorpusError(f"There is no domain `{domain}`. {nearest(domain, domains)}")
        raise CorpusError(f"There is no metric `{text}`. Write NAME or NAME:DOMAIN. {nearest(name, names, most=3)}")

    def __str__(self) -> str:
        return f"{self.name}:{self.domain}" if self.domain else self.name

    @property
    def of_mixture(self) -> bool:
        return self.name in _OF_MIXTURE

    @property
    def worse(self) -> int:
        """The direction in which it regresses."""
        return -1 if self.name in ("tokens", "kept", "documents", "share", "released") else 1

    def value(self, snapshot: Snapshot) -> float:
        asset, scope = ("mixture", next(iter(snapshot.releases))) if self.of_mixture else ("selection", "")
        rows = [
            row for name, row in snapshot.whole[asset][scope].stats["domains"].items() if self.domain in (None, name)
        ]
        if self.name == "dropped":
            return float(sum(row["documents"] - row["kept"] for row in rows))
        if self.name == "duplicates":
            return float(sum(count for row in rows for name, count in row.items() if name.endswith("_duplicate")))
        column = self.name if self.name in _OF_SELECTION else _OF_MIXTURE.get(self.name, f"drop_reason.{self.name}")
        values = [row.get(column, 0) for row in rows]
        return float(max(values, default=0) if self.name == "epochs" else sum(values))
