import itertools
from dataclasses import dataclass

import pytest

from corpus_assets.engine.intake import start_intake
from corpus_assets.engine.survey import Survey
from corpus_assets.errors import CorpusError
from corpus_assets.stage.compute import Inline
from corpus_assets.store.state import total
from corpus_assets.store.tables import read_table
from tests.workshop import Workshop


@dataclass
class Read:
    documents: list
    rejects: list
    skipped: list
    outputs: list

    def __getitem__(self, column):
        return [document[column] for document in self.documents]


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Takes some files through `raw` and `extracted` alone, as one source with these keys."""
    root, numbers = tmp_path_factory.mktemp("intake"), itertools.count()

    def run(files, *, domain=None, compute=None, **keys):
        shop = Workshop(root / str(next(numbers)))
        shop.recipe["sources"]["s"] = {"path": "data/s", "license": "own", **keys}
        shop.recipe["domains"] = {"s": domain or {}}
        for name, content in files.items():
            shop.deliver("s", content, name)
        survey = Survey(shop.project)
        partitions = list(survey.partitions.values())
        if failed := start_intake(
            survey.project, survey.prints, compute or Inline(), partitions, ("raw", "extracted")
        )():
            raise CorpusError(" ".join(failed.values()))
        outputs = [output for partition in partitions for output in partition.outputs("extracted")]
        rows = {"documents": [], "rejects": [], "skipped": []}
        for output in outputs:
            for name, table in output.files.items():
                rows["documents" if name.isdigit() else name] += read_table(survey.store, table).to_pylist()
        assert total(outputs)["records"] == len(rows["documents"]) + len(rows["rejects"])
        return Read(
            rows["documents"],
            [(row["line"], row["reason"]) for row in rows["rejects"]],
            [(row["source_file"], row["reason"]) for row in rows["skipped"]],
            outputs,
        )

    return run
