"""A snapshot's report: one page that loads nothing and runs nothing. Its only document text is masked excerpts."""

import jinja2

from corpus_assets.engine.catalog import RUN_VIEWS, attach
from corpus_assets.lineage.diff import diff
from corpus_assets.lineage.report import sections
from corpus_assets.lineage.report.histograms import histograms
from corpus_assets.lineage.report.labels import labels_section
from corpus_assets.lineage.report.losses import training_section
from corpus_assets.markdown import shown
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.views import connect, look_up

_VIEWS = ("selection", "excerpts", "signals", "scores", "health", "topics", "confusion", *RUN_VIEWS)


def render_report(store: Store, snapshot: Snapshot) -> str:
    snapshots = Snapshots(store)
    snapshots.require_data(snapshot)
    state = snapshots.state(snapshot)
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    pages.filters |= {"shown": shown, "percent": "{:.1%}".format}
    with connect() as db:
        views = attach(db, store, state, only=_VIEWS)
        drops, clusters, labels = sections.drops(db), sections.clusters(db), labels_section(db, views, state)
        examples = [example for found in drops.values() for drop in found for example in drop["examples"]]
        look_up(db, [*examples, *clusters, *labels["topics"]], "excerpts", "excerpt")
        return pages.get_template("page.html").render(
            snapshot=snapshot,
            totals=snapshot.whole["selection"][""].stats,
            funnel=sections.funnel(db, state),
            change=diff(store, snapshots.load(snapshot.parent), snapshot) if snapshot.parent else None,
            drops=drops,
            histograms=histograms(db, views, state),
            classifiers=sections.classifiers(state),
            evaluations=sections.evaluations(state),
            clusters=clusters,
            labels=labels,
            training=training_section(db),
        )
