"""Proxy experiments as assets, and the launch of one from the terminal."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
from dagster import Config

from corpus_assets import markdown
from corpus_assets.assets.launch import run_here
from corpus_assets.assets.tables import md
from corpus_assets.errors import CorpusError
from corpus_assets.project import Project
from corpus_assets.resources.project import ProjectResource
from corpus_assets.training.tuning.options import Options

_SEARCH, _VERDICT = "proxy_search", "proxy_verdict"
_NOT_RUN = "None was run. Launch the job `tune`, or these two assets alone."


class TuneConfig(Config, Options):
    pass


def _spec(name: str, needs: str, about: str) -> dg.AssetSpec:
    return dg.AssetSpec(name, deps=[needs], description=about, group_name="training", kinds={"pytorch"}, skippable=True)


@dg.multi_asset(
    name="proxy",
    specs=[
        _spec(_SEARCH, "snapshot", "Small models train on candidate mixtures. The job `tune` starts it."),
        _spec(_VERDICT, _SEARCH, "The proposed weights, their gain beside the noise, and a recipe patch."),
    ],
    can_subset=True,
)
def proxy(context: dg.AssetExecutionContext, config: TuneConfig, project: ProjectResource) -> Iterator[Any]:
    from corpus_assets.training.tuning.experiment import Experiment

    chosen = {key.to_user_string() for key in context.run.asset_selection or ()}
    # "Materialize all" means the data, not an hour of training.
    if context.job_name != TUNE.name and (
        "dagster/backfill" in context.run.tags or not chosen or chosen - {_SEARCH, _VERDICT}
    ):
        # A backfill ends as failed if an asset of it has no event.
        for key in sorted(context.selected_asset_keys):
            yield dg.MaterializeResult(asset_key=key, metadata={"experiment": _NOT_RUN})
        return
    try:
        experiment = Experiment(project.open(), config, context.log.info)
        if dg.AssetKey(_SEARCH) in context.selected_asset_keys:
            found = None if config.against else experiment.search()
            shown = {"rounds": md(found.rounds), "rank correlation": found.rank_correlation} if found else {}
            yield dg.MaterializeResult(asset_key=_SEARCH, metadata=shown | {"snapshot": experiment.snapshot.id})
        if dg.AssetKey(_VERDICT) in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=_VERDICT, metadata=_described(experiment.result()))
    except CorpusError as error:
        raise dg.Failure(str(error), allow_retries=False) from None


TUNE = dg.define_asset_job("tune", [proxy], description="A proxy experiment. Finished trials are never repeated.")


def _described(result: dict[str, Any]) -> dict[str, Any]:
    rows = [{name: value for name, value in row.items() if name != "sets"} for row in result["comparison"]]
    found = {"advice": dg.MetadataValue.md(markdown.escape(result["advice"])), "comparison": md(rows)}
    if "candidates" in result:
        found["weights"] = md([{" ": name} | weights for name, weights in result["candidates"].items()])
    if result.get("patch"):
        found["patch"] = dg.MetadataValue.md(f"```yaml\n{result['patch']}```")
    return found | {"result": dg.MetadataValue.json(result)}


def launch(project: Project, options: Options) -> dict[str, Any]:
    """As a Dagster run. Builds need not wait for it."""
    definitions = dg.Definitions([proxy], jobs=[TUNE], resources={"project": ProjectResource(folder=str(project.root))})
    run = run_here(
        project, definitions, {"ops": {"proxy": {"config": options.model_dump(exclude_none=True)}}}, by="tune"
    )
    result: Any = run.asset_materializations_for_node("proxy")[-1].metadata["result"].value
    return dict(result)
