"""The Dagster code location. `corpus ui` points it at a project through the variable CORPUS_PROJECT."""

from pathlib import Path
from typing import Any

import dagster as dg

from corpus_assets.assets.jobs import BUILD
from corpus_assets.assets.pipeline import pipeline
from corpus_assets.assets.training import READ_LOGS, training_runs
from corpus_assets.assets.tuning import TUNE, proxy
from corpus_assets.errors import CorpusError
from corpus_assets.project import Project
from corpus_assets.resources.compute import ComputeResource
from corpus_assets.resources.database import duckdb_resource
from corpus_assets.resources.instance import project_folder
from corpus_assets.resources.project import ProjectResource
from corpus_assets.sensors.changes import sensors
from corpus_assets.sensors.training import log_sensor


def _sensors_on(folder: Path) -> bool:
    try:
        return Project.open(folder).recipe.sensors
    except CorpusError:  # the UI must still load, to show the mistake
        return False


def resources(folder: Path, compute: ComputeResource) -> dict[str, Any]:
    return {"project": ProjectResource(folder=str(folder)), "compute": compute, "duckdb": duckdb_resource()}


def definitions(folder: Path) -> dg.Definitions:
    status = dg.DefaultSensorStatus.RUNNING if _sensors_on(folder) else dg.DefaultSensorStatus.STOPPED
    return dg.Definitions(
        assets=[pipeline, training_runs, proxy],
        jobs=[BUILD, READ_LOGS, TUNE],
        sensors=[*sensors(status), log_sensor(status)],
        resources=resources(folder, ComputeResource()),
        executor=dg.in_process_executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    return definitions(project_folder())
