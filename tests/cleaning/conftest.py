import pytest

from corpus_assets.engine.build import Build
from corpus_assets.engine.survey import Survey
from corpus_assets.engine.targets import Targets
from corpus_assets.stage.compute import Inline
from corpus_assets.stage.shard import Shard
from corpus_assets.store.views import connect
from tests.workshop import Workshop


class Cleaner(Workshop):
    def clean(self, documents=None, **domain):
        """Builds as far as `eligible`, and gives each document's columns from every stage, by its id."""
        if documents is not None:
            named = documents.items() if isinstance(documents, dict) else enumerate(documents)
            self.deliver("web", [{"id": str(n)} | (d if isinstance(d, dict) else {"text": d}) for n, d in named])
        for key, value in domain.items():
            self.set(f"domains.web.{key}", value)
        build = Build(Survey(self.project), Inline(), connect)
        build.run(Targets(["eligible"]))
        self.computed = set(build.computed)
        found = {}
        for partition, state in build.survey.state.shards():
            shard = Shard(self.project.store, partition.source, state.domain, state.outputs)
            rows = {row["doc_id"]: row for row in shard.documents("source_id", "language", "domain").to_pylist()}
            for row in (row for stage in ("signals", "scores", "eligible") for row in shard.table(stage).to_pylist()):
                rows[row["doc_id"]] |= row
            found |= {row["source_id"]: row for row in rows.values()}
        return found

    def reasons(self, documents=None, **domain):
        """The drop reason of each document that has one."""
        return {name: row["drop_reason"] for name, row in self.clean(documents, **domain).items() if row["drop_reason"]}


@pytest.fixture
def shop(tmp_path):
    return Cleaner(tmp_path / "project")
