"""A Dagster run in this process, for the terminal and for Python. It shows in the project's UI like any other."""

import logging
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import dagster as dg
import sqlalchemy

from corpus_assets.errors import CorpusError
from corpus_assets.project import Project
from corpus_assets.resources.instance import open_instance


def run_here(
    project: Project, definitions: dg.Definitions, config: Mapping[str, Any], *, by: str, alone: bool = False
) -> dg.ExecuteInProcessResult:
    """Runs the one job of these definitions.

    `alone` says that the caller holds the store's lock, so an earlier run by the same caller cannot still be going.
    """
    (job,) = definitions.jobs or ()
    resolved = dg.Definitions.merge(definitions, dg.Definitions(loggers={"console": _console})).resolve_job_def(
        job.name
    )
    tags = {"corpus/launched_by": by}
    with _keeping_sigterm(), open_instance(project.root) as instance:
        for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED], tags=tags)) if alone else ():
            instance.report_run_failed(run, "Its process ended before it did.")
        try:
            return resolved.execute_in_process({**config, "loggers": {"console": {}}}, instance, tags=tags)
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        except dg.Failure as failure:
            raise CorpusError(failure.description) from None
        except sqlalchemy.exc.OperationalError as error:
            advice = "If the disk is full, free some or run `corpus gc`. Finished work is kept."
            raise CorpusError(f"Dagster's history cannot be written: {error.orig}. {advice}") from None


@contextmanager
def _keeping_sigterm() -> Iterator[None]:
    """Dagster leaves it handled as SIGINT is, which a program started in the background ignores."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if handler is not None:  # else it was not set from Python
            with suppress(ValueError):  # only the main thread sets handlers, here and in Dagster
                signal.signal(signal.SIGTERM, handler)


@dg.logger
def _console(_: dg.InitLoggerContext) -> logging.Logger:
    """Shows on standard error what a step logs, and none of Dagster's own events."""

    def own(record: logging.LogRecord) -> bool:
        meta = getattr(record, "dagster_meta", {})
        record.msg = meta.get("orig_message", record.msg)
        return not meta.get("dagster_event")

    logger = logging.Logger("corpus", logging.INFO)
    logger.addHandler(logging.StreamHandler())
    logger.addFilter(own)
    return logger
