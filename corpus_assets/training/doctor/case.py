"""What the doctor looks at, and what a probe reports."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import duckdb

from corpus_assets.project import Project
from corpus_assets.store.snapshots import Finding, Snapshot
from corpus_assets.store.views import rows
from corpus_assets.training.keys import mixture_key
from corpus_assets.training.records import Run

Row = dict[str, Any]
# Fewer documents than this are no pattern.
FEWEST = 3
# For a fault that is there or not, with no measure of how far.
CERTAIN, LIKELY, POSSIBLE = 0.9, 0.5, 0.1


@dataclass(frozen=True)
class Suspicion:
    cause: str
    severity: float
    """From 0 to 1. Findings are ranked by it."""
    message: str
    key: str | None
    """The recipe key to change, if one would mend it."""
    evidence: list[Row] = field(default_factory=list)


def beyond(value: float, limit: float) -> float:
    """0 at the limit, a half at twice the limit, and never quite 1."""
    return round(max(1 - limit / value, 0), 3) if value > 0 else 0


@dataclass
class Case:
    project: Project
    snapshot: Snapshot
    db: duckdb.DuckDBPyConnection
    runs: list[Run]
    unchecked: list[str] = field(default_factory=list)
    """What a probe could not look at."""

    @property
    def domains(self) -> dict[str, Row]:
        """Their settings."""
        return dict(self.snapshot.recipe["domains"])

    @cached_property
    def mixtures(self) -> list[tuple[str, Row, Row]]:
        """Each one's recipe key, settings and stats."""
        return [
            (mixture_key(self.snapshot, name), self.snapshot.recipe["mixtures"][name], output.stats)
            for name, output in self.snapshot.whole["mixture"].items()
        ]

    def with_profile(self, *profiles: str) -> list[str]:
        return [name for name, domain in self.domains.items() if domain["profile"] in profiles]

    def rows(self, query: str, **values: Any) -> list[Row]:
        return rows(self.db, query, **values)

    def failed(self, *checks: str) -> Iterator[Finding]:
        """Those of the snapshot's own checks that did not pass."""
        return (finding for name, finding in self.snapshot.checks.items() if name in checks and not finding.passed)

    def quoted(self, doc_ids: list[str]) -> list[Row]:
        query = "SELECT doc_id, excerpt FROM excerpts WHERE doc_id IN $ids ORDER BY doc_id"
        return self.rows(query, ids=doc_ids) if doc_ids else []


Probe = Callable[[Case], Iterator[Suspicion]]
