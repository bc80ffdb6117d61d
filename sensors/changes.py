"""Two sensors that each launch one run for exactly the stale work: one for deliveries, one for recipe edits."""

import datetime as dt
from collections.abc import Callable

import dagster as dg
import msgspec

from corpus_assets.assets.jobs import BUILD, run_config, selection
from corpus_assets.assets.specs import sync_partitions
from corpus_assets.engine.preflight import run_guards
from corpus_assets.engine.survey import Survey
from corpus_assets.errors import CorpusError
from corpus_assets.intake.deliveries import find_files
from corpus_assets.resources.project import ProjectResource
from corpus_assets.store.objects import digest

_INTERVAL = 15
_BUSY = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")]


class _Look(msgspec.Struct, frozen=True):
    files: str
    recipe: str


class _Cursor(msgspec.Struct, frozen=True):
    last: _Look | None = None
    handled: str | None = None
    """What this sensor last acted on, so that a build that fails is not launched again until something changes."""


def sensors(status: dg.DefaultSensorStatus) -> list[dg.SensorDefinition]:
    return [
        _sensor("deliveries", "Builds new, changed and removed files.", lambda look: look.files, status),
        _sensor("recipe_edits", "Builds what an edit of corpus.yaml made stale.", lambda look: look.recipe, status),
    ]


def _sensor(
    name: str, about: str, watched: Callable[[_Look], str], status: dg.DefaultSensorStatus
) -> dg.SensorDefinition:
    @dg.sensor(name=name, description=about, job=BUILD, minimum_interval_seconds=_INTERVAL, default_status=status)
    def watch(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.RunRequest | dg.SkipReason:
        try:
            return _tick(context, project, watched)
        except CorpusError as error:
            context.log.warning(str(error))
            return dg.SkipReason(f"Nothing was launched. {error}")

    return watch


def _tick(
    context: dg.SensorEvaluationContext, resource: ProjectResource, watched: Callable[[_Look], str]
) -> dg.RunRequest | dg.SkipReason:
    project = resource.open()
    cursor = msgspec.json.decode(context.cursor or "{}", type=_Cursor)
    files = [file for source in project.recipe.sources for file in find_files(project, source)]
    marks = [(file.location, file.mark) for file in files]
    look = _Look(digest(marks), digest(project.recipe.model_dump(mode="json")))
    context.update_cursor(msgspec.json.encode(_Cursor(look, cursor.handled)).decode())
    if watched(look) == cursor.handled:
        return dg.SkipReason("No change.")
    if cursor.last is None or cursor.last.files != look.files:
        return dg.SkipReason("Waiting to see that the files have stopped growing.")
    # A run that was killed stays "started" for ever, so only a young one counts; an older one holds the lock.
    young = dg.RunsFilter(statuses=_BUSY, created_after=dt.datetime.now(dt.UTC) - dt.timedelta(minutes=2))
    if project.store.busy() or context.instance.get_run_ids(young, limit=1):
        return dg.SkipReason("Waiting for the run in progress.")
    run_guards(project)
    survey = Survey(project)
    sync_partitions(context.instance, list(survey.partitions))
    stale = survey.stale()
    context.update_cursor(msgspec.json.encode(_Cursor(look, watched(look))).decode())
    if not stale:
        return dg.SkipReason("Everything is up to date.")
    return dg.RunRequest(
        asset_selection=selection(stale),
        run_config=run_config({key for keys in stale.values() for key in keys}),
    )
