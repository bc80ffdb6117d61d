"""The stages of label sets. Without label sets they store empty tables, and load nothing more."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import pyarrow as pa

from corpus_assets.labeling.schemas import schema_of
from corpus_assets.labeling.stages import LabelSettings
from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.objects import Output
from corpus_assets.store.tables import put_table


def _tabulate(name: str, *, corpus: Corpus, settings: LabelSettings) -> Output:
    """The table of this name of every task; and as stats, the rows of each summary, with their task."""
    schema = schema_of(name)
    parts, files, stats = [schema.empty_table()], {}, dict[str, list[dict[str, object]]]()
    for task_name, given in sorted(settings.labels.items()):
        from corpus_assets.labeling.summaries import summary
        from corpus_assets.labeling.task import Task

        task = Task(task_name, given, corpus.store, corpus.outputs)
        table = task.table(name).to_arrow()
        parts.append(table.add_column(0, "task", pa.repeat(task_name, len(table))).cast(schema))
        for title, rows in summary(task, name).items():
            stats.setdefault(title, []).extend({"task": task_name, **row} for row in rows)
        if name == "batches" and given.guideline:  # so that a snapshot keeps the guideline of its time
            files[f"{task_name}.md"] = corpus.store.put(given.guideline.read())
    return Output({"table": put_table(corpus.store, pa.concat_tables(parts)), **files}, stats)


def _stage(name: str) -> Callable[..., Output]:
    return partial(_tabulate, name)


votes, audits, agreement_by, agreement = map(_stage, ("votes", "audits", "agreement_by", "agreement"))
confusion, annotators, batches, labels = map(_stage, ("confusion", "annotators", "batches", "labels"))


def labeled(*, corpus: Corpus, settings: LabelSettings) -> Output:
    if not settings.labels:
        return Output({"table": put_table(corpus.store, schema_of("labeled").empty_table())})
    from corpus_assets.labeling.released import release_labels

    return release_labels(corpus, settings.labels)
