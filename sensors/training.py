"""A sensor that keeps the loss panel up with growing logs, new runs and new scores."""

import dagster as dg

from corpus_assets.assets.training import READ_LOGS
from corpus_assets.errors import CorpusError
from corpus_assets.resources.project import ProjectResource
from corpus_assets.store.objects import digest
from corpus_assets.training.records import all_runs
from corpus_assets.training.runs import grown_runs


def log_sensor(status: dg.DefaultSensorStatus) -> dg.SensorDefinition:
    return dg.sensor(job=READ_LOGS, minimum_interval_seconds=60, default_status=status)(training_logs)


def training_logs(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.RunRequest | dg.SkipReason:
    """Reads the logs of recorded runs as they grow. It builds nothing."""
    try:
        opened = project.open()
        runs, grown = all_runs(opened.store), {run.name: size for run, size in grown_runs(opened)}
    except CorpusError as error:
        return dg.SkipReason(str(error))
    look = digest(
        [[run.name, run.added, run.batch_size, run.scores, grown.get(run.name, run.log_size)] for run in runs]
    )
    if look == (context.cursor or digest([])):
        return dg.SkipReason("No log has grown.")
    if opened.store.busy():
        return dg.SkipReason("Waiting for the run in progress.")
    context.update_cursor(look)
    return dg.RunRequest()
