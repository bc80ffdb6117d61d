"""One label set, and each table that follows from it. Stages, commands and classifiers all come through here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl
import pyarrow as pa

from corpus_assets.errors import CorpusError
from corpus_assets.labeling import guidelines
from corpus_assets.labeling.agreement import confusion, measure
from corpus_assets.labeling.audits import annotator_records, before_rework, read_audits
from corpus_assets.labeling.consensus import read_arbitration, settle
from corpus_assets.labeling.gate import judge_batches
from corpus_assets.labeling.schemas import COLUMNS, schema_of
from corpus_assets.labeling.votes import Votes, read_votes
from corpus_assets.recipe.labels import LabelSet
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.tables import read_table


@dataclass(frozen=True)
class Task:
    name: str
    given: LabelSet
    store: Store | None = None
    stored: Mapping[str, Output] = field(default_factory=dict)
    """Tables that are made already. Any other is made when it is first asked for."""
    _tables: dict[str, pl.DataFrame] = field(default_factory=dict)

    def table(self, name: str) -> pl.DataFrame:
        if name not in self._tables:
            if self.store and name in self.stored:
                made = pl.DataFrame(read_table(self.store, self.stored[name].files["table"])).filter(task=self.name)
            else:
                made = self._make(name)
            self._tables[name] = made.select(*COLUMNS[name])
        return self._tables[name]

    @cached_property
    def read(self) -> Votes:
        return read_votes(self.name, self.given)

    @cached_property
    def choices(self) -> list[str]:
        return list(self.given.choices or self.table("votes")["label"].unique().sort())

    @cached_property
    def guideline(self) -> str | None:
        return guidelines.read_guideline(self.given.guideline) if self.given.guideline else None

    def examples(self) -> Iterator[tuple[int, dict[str, str | None]]]:
        """The labels that passed, as numbered records for a classifier: `item`, `label`, and masked `text` if any."""
        from corpus_assets.privacy.masking import mask_texts

        passed = self.table("labels").filter("passed").join(self.read.texts, on="item", how="left").sort("item")
        if passed.is_empty():
            raise CorpusError(f"No label of {self.given.path[0].path} has passed the gate. `corpus labels` says why.")
        texts = pl.Series(mask_texts(passed["text"].fill_null("").to_arrow()))
        return enumerate(passed.select("item", "label", text=texts).iter_rows(named=True), 1)

    def _make(self, name: str) -> pl.DataFrame:
        table, given = self.table, self.given
        match name:
            case "votes":
                return self.read.table
            case "audits":
                return read_audits(given.audits, table("votes"), self.choices)
            case "agreement_by":
                return measure(before_rework(table("votes"), table("audits")))
            case "agreement":
                return table("agreement_by").filter(scope="task")
            case "confusion":
                return confusion(before_rework(table("votes"), table("audits")))
            case "annotators":
                return annotator_records(table("votes"), table("audits"), table("agreement_by"))
            case "batches":
                version = guidelines.version_of(self.guideline) if self.guideline else None
                rows = judge_batches(table("votes"), table("agreement_by"), given, version)
                return pl.DataFrame(pa.Table.from_pylist(rows, schema_of(name)))
        rulings = read_arbitration(given.arbitration, table("votes")["item"], self.choices)
        return settle(table("votes"), table("batches"), table("audits"), rulings, given.method)
