"""Which sources may be released. The clock is no part of a fingerprint, so this runs before every build."""

import datetime as dt

from corpus_assets.errors import CorpusError
from corpus_assets.project import Project

UNKNOWN = "unknown"


def require_licences(project: Project) -> None:
    problems = []
    for name, source in project.recipe.sources.items():
        if source.license.strip().lower() in ("", UNKNOWN, "none", "noassertion"):
            problems.append(
                f"{project.lines.at('sources', name, 'license')}: source `{name}` has no licence. "
                "Set `license` to its SPDX id, or to `own` for text that is yours."
            )
        if source.expires and source.expires < dt.date.today():
            problems.append(
                f"{project.lines.at('sources', name, 'expires')}: the licence of source `{name}` expired on "
                f"{source.expires}. Renew it and move `expires`, or remove the source."
            )
    if problems:
        raise CorpusError("\n".join(problems))
