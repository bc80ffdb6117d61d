"""A later version will add stages, which the snapshots made before it lack."""

import msgspec
import pytest

from corpus_assets.engine.graph import STAGES
from corpus_assets.store.objects import canonical
from corpus_assets.store.snapshots import Snapshots
from tests.prose import english

# Every snapshot has these.
FOUNDATION = {"raw", "extracted", "excerpts", "selection", "mixture", "release", "snapshot"}


def forget(shop, name, stages):
    """Rewrites a snapshot as a version without these stages would have recorded it."""
    snapshots = Snapshots(shop.project.store)
    snapshot, partitions = snapshots.find(name), {}
    for key, record in snapshot.partitions.items():
        partition = snapshots.partition(record)
        for shard in partition.shards:
            shard.outputs = {stage: output for stage, output in shard.outputs.items() if stage not in stages}
        partitions[key] = snapshots.store.put(canonical(partition))
    records = {
        stage: msgspec.structs.replace(record, inputs=tuple(one for one in record.inputs if one not in stages))
        for stage, record in snapshot.stages.items()
        if stage not in stages
    }
    whole = {stage: outputs for stage, outputs in snapshot.whole.items() if stage not in stages}
    snapshots.add(msgspec.structs.replace(snapshot, stages=records, partitions=partitions, whole=whole))


@pytest.mark.parametrize("lacking", [{"votes"}, {"confusion", "labeled", "scores"}, STAGES.keys() - FOUNDATION])
def test_a_snapshot_that_lacks_stages_is_still_explained(shop, lacking):
    shop.deliver("web", [english(n, 4 + n) for n in range(8)])
    shop.write("votes.csv", "item,a1,a2\n" + "".join(f"web/part/{n},{'xy'[n % 2]},{'xy'[n % 2]}\n" for n in range(8)))
    shop.set("labels.tone.path", "votes.csv")
    shop.build()
    shop.set("domains.web.rules.too_short.min", 100)
    shop.build()
    removed = shop.json("diff")["documents"]["removed"]
    assert removed

    for name in ("latest~1", "latest"):
        forget(shop, name, lacking)
        assert shop.json("diff")["documents"]["removed"] == removed
        assert shop.json("diff", "latest", "latest~1")["documents"]["added"] == removed
        assert shop.json("why", "web/part/7", "--snapshot", name)["kept"]
        assert shop.json("why", "web/part/0")["drop_reason"] == "too_short"
        assert shop.json("blame", "--doc", "web/part/0")["after"] == "too_short"
        assert shop.json("why", "--sample", 0, "--snapshot", name)["documents"]
        assert shop.json("report", name) and shop.json("report")
    shop.set("domains.web.rules.too_short.min", 110)
    shop.set("mixture.seed", 3)
    assert "selection" in shop.json("plan")["stale"]
