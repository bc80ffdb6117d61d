"""A snapshot's report: one page that loads nothing and runs nothing. Its only document text is masked excerpts."""

import jinja2

from corpus_assets.engine.catalog import attach
from corpus_assets.lineage.diff import diff
from corpus_assets.lineage.report.histograms import histograms
from corpus_assets.lineage.report.labels import labels_section
from corpus_assets.lineage.report.losses import training_section
from corpus_assets.lineage.report.sections import clusters, drops, funnel
from corpus_assets.markdown import shown
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.views import connect


def render_report(store: Store, snapshot: Snapshot) -> str:
    snapshots = Snapshots(store)
    snapshots.require_data(snapshot)
    state = snapshots.state(snapshot)
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    pages.filters |= {"shown": shown, "percent": "{:.1%}".format}
    with connect() as db:
        attach(db, store, state)
        return pages.get_template("page.html").render(
            snapshot=snapshot,
            totals=snapshot.whole["selection"][""].stats,
            funnel=funnel(db, state),
            change=diff(store, snapshots.load(snapshot.parent), snapshot) if snapshot.parent else None,
            drops=drops(db),
            histograms=histograms(db, state),
            clusters=clusters(db),
            labels=labels_section(db, state),
            training=training_section(db),
        )
