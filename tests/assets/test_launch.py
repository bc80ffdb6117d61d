import signal

import dagster as dg

from corpus_assets.assets.launch import run_here
from corpus_assets.project import Project


@dg.asset
def nothing():
    pass


def test_a_run_leaves_the_callers_handler_of_sigterm_in_place(tmp_path):
    def theirs(*_):
        pass

    (tmp_path / "corpus.yaml").write_text("sources: {notes: {path: notes, license: own}}\ndomains: {notes: {}}\n")
    definitions = dg.Definitions([nothing], jobs=[dg.define_asset_job("once")])
    before = signal.signal(signal.SIGTERM, theirs)
    try:
        assert run_here(Project.open(tmp_path), definitions, {}, by="test").success
        assert signal.getsignal(signal.SIGTERM) is theirs
    finally:
        signal.signal(signal.SIGTERM, before)
