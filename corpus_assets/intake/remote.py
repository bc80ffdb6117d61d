"""Sources on a remote file system, such as `s3://bucket/news`. Credentials come from the environment alone.

A remote file is known by the version tag that its server gives, so that planning downloads nothing.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from corpus_assets.errors import CorpusError

TAGGED = "tag:"
_TAGS = ("ETag", "etag", "md5Hash", "blob_id", "LastModified", "last_modified", "mtime", "created")


@dataclass(frozen=True)
class Remote:
    """A remote folder."""

    url: str

    @classmethod
    def split(cls, written: str) -> tuple["Remote", str]:
        """A source's URL as a folder, and a glob or a name within it."""
        if wild := re.search(r"/[^/]*[*?[]", written):
            return cls(written[: wild.start()]), written[wild.start() + 1 :]
        with cls(written)._reached() as (system, path):
            single = system.isfile(path)
        folder, _, name = written.rpartition("/")
        return (cls(folder), name) if single else (cls(written.rstrip("/")), "")

    def list(self, pattern: str) -> list[tuple[str, int, str]]:
        """The path, size and tag of each file, but for hidden ones."""
        with self._reached() as (system, root):
            found = system.glob(f"{root}/{pattern or '**'}", detail=True)
            for folder in [name for name, facts in found.items() if pattern and facts["type"] == "directory"]:
                found |= system.find(folder, detail=True)
        files = {name[len(root) + 1 :]: facts for name, facts in found.items() if facts["type"] == "file"}
        wanted = [path for path in sorted(files) if "/." not in f"/{path}" and not f"/{path}".endswith("/")]
        return [(path, files[path]["size"], _tag(files[path])) for path in wanted]

    def fetch(self, path: str, tag: str, target: str) -> None:
        with self._reached() as (system, root):
            system.get_file(f"{root}/{path}", target)
            if _tag(system.info(f"{root}/{path}")) != tag:
                raise CorpusError(f"{path} changed while it was being read. Build again once it is complete.")

    def open(self, path: str) -> Any:
        with self._reached() as (system, root):
            return system.open(f"{root}/{path}")

    @contextmanager
    def _reached(self) -> Iterator[tuple[Any, str]]:
        import fsspec

        try:
            yield fsspec.url_to_fs(self.url, use_listings_cache=False)
        except CorpusError:
            raise
        except ImportError as error:
            raise CorpusError(f'{self.url} needs a library: {error}. For S3: pip install "corpus-assets[s3]"') from None
        except Exception as error:  # each file system raises its own
            raise CorpusError(
                f"{self.url} cannot be read: {type(error).__name__}: {error}. "
                "Check the URL, and the credentials in the environment."
            ) from None


def _tag(facts: dict[str, Any]) -> str:
    version = next((facts[name] for name in _TAGS if facts.get(name)), "")
    return f"{TAGGED}{facts['size']}:{version}".replace('"', "")
