"""Tells Dagster what a run did. A partition gets an event only if it changed or a person asked for it by name."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg
import msgspec

from corpus_assets import markdown
from corpus_assets.assets.materialisations import Made, awaited, write
from corpus_assets.assets.metadata import Describer
from corpus_assets.assets.specs import PLAN
from corpus_assets.assets.tables import md
from corpus_assets.engine.graph import PARTITIONED, SNAPSHOT, STAGES
from corpus_assets.engine.snapshot import run_checks, since_latest
from corpus_assets.engine.survey import Survey
from corpus_assets.engine.targets import Targets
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
        reported = self._reported()
        named = awaited(self._context)
        describer = Describer(self._survey, self._comparison)
        versions = self._versions()
        overall = {name: digest(found)[:16] if name in PARTITIONED else found[""] for name, found in versions.items()}
        touched = []
        for asset, found in versions.items():
            stage, made = STAGES[asset], []
            # Dagster skips the steps that follow the snapshot unless it is this step's own output.
            is_output = asset == SNAPSHOT.name and dg.AssetKey(asset) in self._context.selected_asset_keys
            for key, version in found.items():
                inputs = {name: versions.get(name, {}).get(key) or overall.get(name, "") for name in stage.inputs}
                mark = digest([version, stage.version, inputs])[:16]
                ran = asset in computed and (not key or key in computed[asset])
                asked = is_output or (key or None) in named.get(asset, ())
                if ran or asked or reported.get(f"{asset} {key}") != mark:
                    made.append(Made(key or None, version, inputs, {RECOMPUTED: ran} | describer.describe(asset, key)))
                    reported[f"{asset} {key}"] = mark
            if is_output:
                version = made[0].version
                yield dg.MaterializeResult(
                    asset_key=asset, metadata=made[0].metadata, data_version=dg.DataVersion(version)
                )
            elif made:
                yield from write(self._context, asset, stage.version, made)
            touched += [asset] if made else []
        write_atomically(self._path, msgspec.json.encode(reported))
        yield dg.AssetMaterialization(PLAN, metadata=describer.plan())
        checked = [key.asset_key.to_user_string() for key in self._context.selected_asset_check_keys]
        yield from self._checks([name for name in STAGES if name in touched or (done and name in checked)])

    def _reported(self) -> dict[str, str]:
        """What earlier runs have told this history. One that was replaced, as by PostgreSQL, has been told nothing."""
        history = self._context.instance.run_storage.get_run_storage_id()
        found: dict[str, str] = msgspec.json.decode(self._path.read_bytes()) if self._path.exists() else {}
        return found if found.get("history") == history else {"history": history}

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
                    {"evidence": md(finding.evidence, most=50)},
                    severity=dg.AssetCheckSeverity.WARN,
                    description=None if finding.passed else markdown.escape(finding.message),
                )
