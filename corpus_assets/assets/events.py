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
        by_name = self._context.has_partition_key_range or "dagster/backfill" in self._context.run.tags
        by_name |= self._context.has_partition_key
        describer = Describer(self._survey, self._comparison)
        versions = self._versions()
        overall = {asset: digest(found) if asset in PARTITIONED else found[""] for asset, found in versions.items()}
        touched = []
        for asset, found in versions.items():
            stage = STAGES[asset]
            # Every input has had its events by now, which is all that Dagster reads from this pointer.
            pointer = str(self._context.instance.event_log_storage.get_maximum_record_id() or 0)
            for key, version in found.items():
                inputs = {name: versions.get(name, {}).get(key) or overall.get(name, "") for name in stage.inputs}
                mark = digest([version, stage.version, inputs])[:16]
                ran = asset in computed and (not key or key in computed[asset])
                asked = done and asset in done.assets and (not key or key in (done.partitions or ()))
                if ran or reported.get(f"{asset} {key}") != mark or (asked and by_name):
                    yield dg.AssetMaterialization(
                        asset,
                        partition=key or None,
                        metadata={RECOMPUTED: ran} | describer.describe(asset, key),
                        tags=_tags(version, stage.version, inputs, pointer),
                    )
                    reported[f"{asset} {key}"] = mark
                    touched.append(asset)
        write_atomically(self._path, msgspec.json.encode(reported))
        yield dg.AssetMaterialization(PLAN, metadata=describer.plan())
        selected = [key.asset_key.to_user_string() for key in self._context.selected_asset_check_keys]
        yield from self._checks([name for name in STAGES if name in touched or (done and name in selected)])

    def _versions(self) -> dict[str, dict[str, str]]:
        """Of everything that is up to date, by asset and partition key, each asset after its inputs."""
        state = self._survey.state
        versions = {}
        for name in STAGES:
            if name in PARTITIONED:
                versions[name] = {key: v[:16] for key, part in state.partitions.items() if (v := part.version(name))}
            elif name in state.whole:
                versions[name] = {"": digest(state.whole[name])[:16]}
        if latest := self._survey.settled():
            versions[SNAPSHOT.name] = {"": latest.id.rpartition("_")[2]}
        return versions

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


def _tags(version: str, code: int, inputs: Mapping[str, str], pointer: str) -> dict[str, str]:
    tags = {"data_version": version, "data_version_is_user_provided": "true", "code_version": str(code)}
    for name, other in inputs.items():
        tags |= {f"input_data_version/{name}": other[:16], f"input_event_pointer/{name}": pointer}
    return {f"dagster/{name}": value for name, value in tags.items()}
