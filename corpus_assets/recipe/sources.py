"""The `sources` section: where text comes from, how to read it and on what terms."""

import datetime as dt
import re

from pydantic import field_validator

from corpus_assets.recipe.base import Name, added
from corpus_assets.recipe.compliance import Terms
from corpus_assets.recipe.reading import Reading


class Source(Reading, Terms):
    """One supplier's files."""

    path: str
    """A file, a folder or a glob, relative to the recipe; or an fsspec URL of one, such as `s3://bucket/news`."""
    domain: Name = ""
    """The domain that its documents join. Left out: the source's name."""
    date: dt.date | None = None
    """The delivery date of files whose path holds none."""
    one_delivery: bool = added(False)
    """Take all the files for one delivery, whatever dates their paths hold, as when those are part of titles."""
    priority: int = 0
    """Among duplicates, the copy from the source with the highest priority is kept."""
    allow_empty: bool = False
    """Go on when the path holds no files, which otherwise stops the build in case a disk is not mounted."""

    @field_validator("path")
    @classmethod
    def _no_secret(cls, path: str) -> str:
        if re.search(r"://[^/]*:[^/]*@|://.*\?.*=", path):
            raise ValueError(
                "a URL goes into every snapshot, so it may hold no credentials. Set them in the environment"
            )
        return path
