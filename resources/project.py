"""The project that Dagster works on."""

import dagster as dg
from pydantic import Field

from corpus_assets.project import Project


class ProjectResource(dg.ConfigurableResource["ProjectResource"]):
    """A project folder. Its recipe is read anew for every run, so an edit needs no reload."""

    folder: str = Field(description="The folder that holds corpus.yaml.")

    def open(self) -> Project:
        return Project.open(self.folder)
