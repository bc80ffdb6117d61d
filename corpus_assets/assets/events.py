"""Tells Dagster what a run did.

An event costs about 10 ms, so a partition gets one only if it changed or a person asked for it by name. That needs
materialisations that we make ourselves, and their version tags are not public API: they stay in this module, and
tests/assets holds Dagster to them.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg
import msgspec

from corpus_assets import markdown
from corpus_assets.assets.metadata import Describer
from corpus_assets.assets.specs import PLAN
from corpus_assets.engine.build import Targets
from corpus_assets.engine.graph import PARTITIONED, SNAPSHOT, STAGES
from corpus_assets.engine.snapshot import run_checks, since_latest
from corpus_assets.engine.survey import Survey
from corpus_assets.resources.instance import dagster_home
from corpus_assets.store.objects import digest, write_atomically

RECOMPUTED = "recomputed"


class Reporter:
    """Made before the build, since it compares with the snapshot that was the latest then."""

    def __init__(self, context: dg.AssetExecutionContext, survey: Survey) -> None:
        self._context = context
        self._survey = survey
        self._comparison = since_latest(survey)
        self._path = dagster_home(survey.project.root) / "reported.json"

    def events(self, computed: Mapping[str, set[str]], done: Targets | None) -> Iterator[Any]:
        """`done` is what the run was asked for, or None if it failed."""
        reported = msgspec.json.decode(self._path.read_bytes()) if self._path.exists() else {}
        # A backfill ends as failed unless every partition that it names gets an event.
        named = done and (self._context.has_partition_key or self._context.has_partition_key_range)
        backfill = done and "dagster/backfill" in self._context.run.tags
        describer = Describer(self._survey, self._comparison)
        versions = self._versions()
        touched = []
        for (asset, key), version in versions.items():
            tags = {"dagster/data_version": version, "dagster/code_version": str(STAGES[asset].version)}
            for name in STAGES[asset].inputs:
                tags[f"dagster/input_data_version/{name}"] = versions.get((name, key)) or versions.get(
                    (name, ""), "all"
                )
            ran = asset in computed and (not key or key in computed[asset])
            asked = done and asset in done.assets and (key in (done.partitions or ()) if key else True)
            mark = digest(tags)[:16]
            if ran or reported.get(f"{asset} {key}") != mark or (asked and (named or backfill)):
                tags["dagster/data_version_is_user_provided"] = "true"
                metadata = {RECOMPUTED: ran} | describer.describe(asset, key)
                yield dg.AssetMaterialization(asset, partition=key or None, metadata=metadata, tags=tags)
                reported[f"{asset} {key}"] = mark
                touched.append(asset)
        write_atomically(self._path, msgspec.json.encode(reported))
        yield dg.AssetMaterialization(PLAN, metadata=describer.plan())
        selected = [key.asset_key.to_user_string() for key in self._context.selected_asset_check_keys]
        yield from self._checks([name for name in STAGES if name in touched or (done and name in selected)])

    def _versions(self) -> dict[tuple[str, str], str]:
        """Of everything that is up to date, each after its inputs."""
        state = self._survey.state
        versions: dict[tuple[str, str], str | None] = {}
        for name in STAGES:
            if name in PARTITIONED:
                versions |= {(name, key): part.version(name) for key, part in state.partitions.items()}
            elif name in state.whole:
                versions[name, ""] = digest(state.whole[name])
        if self._survey.settled():
            versions[SNAPSHOT.name, ""] = self._survey.snapshots.find().id.rpartition("_")[2]
        return {entry: version[:16] for entry, version in versions.items() if version}

    def _checks(self, assets: list[str]) -> Iterator[dg.AssetCheckEvaluation]:
        state, latest = self._survey.state, self._survey.settled()
        assets = [name for name in assets if name in PARTITIONED or name in state.whole]
        before = self._comparison.before if self._comparison else None
        findings = latest.checks if latest else run_checks(state, before, assets)
        for name, finding in findings.items():
            asset, check = name.split(".")
            if asset in assets:
                yield dg.AssetCheckEvaluation(
                    dg.AssetKey(asset),
                    check,
                    finding.passed,
                    {"evidence": dg.MetadataValue.md(markdown.table(finding.evidence, most=50))},
                    severity=dg.AssetCheckSeverity.WARN,
                    description=None if finding.passed else markdown.escape(finding.message),
                )
