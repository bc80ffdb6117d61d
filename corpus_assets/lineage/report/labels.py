"""The report's section on health, topics and label sets."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import duckdb

from corpus_assets.labeling.stages import LABELED, TASK_STAGES
from corpus_assets.store.state import State
from corpus_assets.store.views import rows

_MOST_LABELS = 12


def labels_section(db: duckdb.DuckDBPyConnection, views: Collection[str], state: State) -> dict[str, Any]:
    """What labels.html shows."""
    tasks: dict[str, dict[str, Any]] = defaultdict(lambda: defaultdict(list))
    for stage in (*TASK_STAGES, LABELED):
        for output in state.whole.get(stage.name, {}).values():
            for title, found in output.stats.items():
                for row in found:
                    tasks[row["task"]][title].append({name: value for name, value in row.items() if name != "task"})
    for name, task in tasks.items() if "confusion" in views else ():
        cells = rows(db, "FROM confusion WHERE task = ? ORDER BY votes DESC, label, other", name)
        labels = sorted(list(dict.fromkeys(cell["label"] for cell in cells))[:_MOST_LABELS])
        shares = {(cell["label"], cell["other"]): cell["share"] for cell in cells}
        task["confusion"] = {label: [shares.get((label, other), 0) for other in labels] for label in labels}
    return {
        "health": rows(db, "FROM health") if "health" in views else [],
        "topics": rows(db, "FROM topics ORDER BY domain, topic") if "topics" in views else [],
        "tasks": dict(tasks),
    }
