"""The loss panel as an asset, with the check on evaluation scores."""

import base64
from collections.abc import Iterator
from typing import Any

import dagster as dg

from corpus_assets import markdown
from corpus_assets.assets.tables import md
from corpus_assets.errors import CorpusError
from corpus_assets.resources.project import ProjectResource
from corpus_assets.store.objects import Store
from corpus_assets.training.records import Run, all_runs, read_rows
from corpus_assets.training.runs import refresh_runs
from corpus_assets.training.scores import skills_hold

_NAME, _CHECK = "training_runs", "skills_hold"
_NEWEST = 3


@dg.asset(
    name=_NAME,
    deps=["snapshot"],
    group_name="training",
    kinds={"parquet"},
    description="Each recorded run's loss by domain, its spikes and saw-teeth, its scores and one proposal.",
    check_specs=[
        dg.AssetCheckSpec(_CHECK, asset=_NAME, description="No skill is over 5% worse than in the run before.")
    ],
)
def training_runs(project: ProjectResource) -> Iterator[Any]:
    try:
        opened = project.open()
        refresh_runs(opened)
        runs = all_runs(opened.store)
    except CorpusError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
    finding = skills_hold(runs)
    check = dg.AssetCheckResult(
        check_name=_CHECK,
        passed=finding.passed,
        severity=dg.AssetCheckSeverity.WARN,
        description=markdown.escape(finding.message),
        metadata={"evidence": md(finding.evidence)},
    )
    panels = {f"run {run.name}": dg.MetadataValue.md(_panel(opened.store, run)) for run in runs[: -_NEWEST - 1 : -1]}
    yield dg.MaterializeResult(metadata={"runs": len(runs), **panels}, check_results=[check])


def _panel(store: Store, run: Run) -> str:
    from corpus_assets.lineage.report.losses import curves_svg

    (facts,), trends, events, scores = (
        read_rows(store, view, [run]) for view in ("runs", "loss_trends", "loss_events", "run_scores")
    )
    picture = base64.b64encode(curves_svg(trends, events).encode()).decode()
    parts = [
        markdown.escape(f"On {run.snapshot}. {facts['proposal']}"),
        f"![loss](data:image/svg+xml;base64,{picture})",
    ]
    return "\n\n".join(parts + [markdown.table(_plain(rows), most=20) for rows in (trends, events, scores) if rows])


def _plain(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{name: value for name, value in row.items() if not name.startswith(("run", "curve"))} for row in rows]


READ_LOGS = dg.define_asset_job("read_logs", [training_runs], description="Reads what the runs' logs have gained.")
