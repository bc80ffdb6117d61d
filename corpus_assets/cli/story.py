"""`why`, and the decisions that answer it: `keep` and `drop`."""

import click

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say, table
from corpus_assets.errors import CorpusError, listed
from corpus_assets.lineage.documents import Tracer
from corpus_assets.lineage.why import Story, tell
from corpus_assets.markdown import shown
from corpus_assets.project import Project, open_store
from corpus_assets.store.snapshots import Snapshots


@click.command()
@click.argument("doc", required=False)
@click.option("--sample", type=click.IntRange(0), help="Instead: the documents of this training sample, from 0.")
@click.option("--step", type=click.IntRange(0), help="Instead: the documents of this step, counted from 0.")
@click.option("--batch-size", type=click.IntRange(1), help="Samples in a step, over all ranks.")
@click.option("--mixture", help="Left out: the recipe's first.")
@click.option("--snapshot", help="Left out: the latest.")
@common_options
def why(
    doc: str | None,
    sample: int | None,
    step: int | None,
    batch_size: int | None,
    mixture: str | None,
    snapshot: str | None,
) -> None:
    """Tell one document's whole story. DOC is a doc_id, the start of one, a source_id, SOURCE:ID or FILE:LINE."""
    store = open_store(folder())
    if [doc, sample, step].count(None) != 2 or (step is None) != (batch_size is None):
        raise CorpusError("Give a DOC, or --sample N, or --step N with --batch-size B.")
    if doc is not None:
        story = tell(store, doc, snapshot)
        if not emitted(story):
            _show(story)
        return
    from corpus_assets.lineage.samples import documents_of

    found = Snapshots(store).find(snapshot or "latest")
    size = batch_size or 1
    first = (sample or step or 0) * size
    documents = documents_of(store, found, found.mixture(mixture), range(first, first + size))
    if not emitted({"snapshot": found.id, "documents": documents}):
        columns = ("sample", "domain", "offset", "tokens", "doc_id", "source")
        table([{k: row[k] for k in columns} | {"text": " ".join(row["excerpt"].split())[:50]} for row in documents])


def _show(story: Story) -> None:
    fate = f"kept, {story.tokens:,} tokens, in {story.split}" if story.kept else f"dropped: {story.drop_reason}"
    say(f"{story.doc_id}  {fate}", bold=True, fg="green" if story.kept else "red")
    evidence = {name: value for name, value in story.evidence.items() if value and name not in ("fired", "drop_reason")}
    tables = {name: value for name, value in evidence.items() if isinstance(value, list) and isinstance(value[0], dict)}
    facts = {
        "from": f"{story.partition}  {story.source_file}, line {story.line}",
        "id": story.source_id,
        "domain": f"{story.domain} ({story.language})",
        "text": " ".join(story.excerpt.split()),
        "dropped by": story.dropped_by,
        "evidence": listed(f"{name} {shown(value)}" for name, value in evidence.items() if name not in tables),
        "rules fired": ", ".join(story.fired),
        "decision": story.decision,
        "edits": listed(f"{stage} ({size:+,} characters)" for stage, size in story.edits.items()),
        "masks": listed(f"{count} {kind}" for kind, count in story.masks.items()),
        "drawn": listed(f"{times:g}× in {name}" for name, times in story.drawn.items() if story.kept),
    }
    for name, fact in facts.items():
        if fact:
            say(f"{name:<12}{fact}")
    for name, found in tables.items():
        table(found[:20], title=name.capitalize())
    table([vars(reading) | {"fired": "fired" if reading.fired else ""} for reading in story.signals], title="Signals")
    table(story.labels, title="Labels")
    if story.cluster:
        table(story.cluster.members, title=f"Duplicate cluster of {story.cluster.size:,}")
        table(story.cluster.passages, title="Beside the kept document: the start, then the differences")
    table([{"snapshot": name, "fate": fate} for name, fate in story.snapshots.items()][:20], title="Snapshots")


def _decision(name: str) -> click.Command:
    @click.command(name, help=f"Record in the decisions file that the next build is to {name} these documents.")
    @click.argument("docs", nargs=-1, required=True)
    @click.option("-m", "--note", default="", help="Why, for whoever reads the file later.")
    @common_options
    def command(docs: tuple[str, ...], note: str) -> None:
        from corpus_assets.cleaning.decisions import add_decisions

        project = Project.open(folder())
        tracer = Tracer(project.store)
        documents = [tracer.find(doc) for doc in docs]
        for document in documents if name == "keep" else ():
            trace = tracer.trace(Snapshots(project.store).find(), document)
            if trace and not trace.fate["kept"] and not trace.row("eligible").get("drop_reason"):
                raise CorpusError(
                    f"{document.doc_id} passes the rules; it is dropped as {trace.fate['drop_reason']}, which a "
                    f"decision does not overrule. See `corpus why {document.doc_id[:12]}`."
                )
        ids = [document.doc_id for document in documents]
        path = add_decisions(project, ids, name, note)
        if not emitted({"file": path, "documents": ids}):
            say(f"Recorded in {path.name}. Next: corpus build")

    return command


keep, drop = _decision("keep"), _decision("drop")
