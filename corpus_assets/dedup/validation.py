"""Pins which documents validate. They are drawn from `extracted`, so no threshold and no later delivery has a say."""

import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.dedup.stages import ValidationSettings
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.declare import NoSettings
from corpus_assets.stage.sample import Sample
from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output

_MOST_SHARDS = 256
# A language with this many documents in a domain gets one to validate, however small the share.
_FEWEST_DOCUMENTS = 50
# The pin knows no tokenizer. It names enough text for a thrifty one, and `selection` applies the cap in true tokens.
_BYTES_A_TOKEN = 5


def choose_members(*, sample: Sample, settings: ValidationSettings) -> Output:
    """For each language, the lowest ids. An id is a hash, so that is a random draw that needs no seed."""
    members: list[str] = []
    languages = {}
    if shards := sorted(sample.shards, key=_name)[:_MOST_SHARDS]:
        table = pa.concat_tables(shard.table("extracted", "language") for shard in shards)
        stats = [shard.outputs["extracted"].stats for shard in sample.shards]
        documents, size = (sum(own[name] for own in stats) for name in ("documents", "bytes"))
        most = max(settings.tokens * _BYTES_A_TOKEN * documents // max(size, 1), 1)
        spoken = table["language"].fill_null("")
        for language in sorted(pc.unique(spoken).to_pylist()):
            ids = table["doc_id"].filter(pc.equal(spoken, language))
            share = round(settings.share * len(ids) * documents / len(table))
            if count := min(max(share, int(len(ids) >= _FEWEST_DOCUMENTS)), most, len(ids)):
                members += ids.take(pc.bottom_k_unstable(ids, count)).to_pylist()
                languages[language] = count
    return Output({"members.txt": _put_lines(sample, members)}, {"documents": len(members), "languages": languages})


def mark_members(*, shard: Shard, settings: NoSettings) -> pa.Table:
    members = shard.store.read(shard.outputs["validation"].files["members.txt"]).decode().split()
    ids = shard.table("eligible", "drop_reason")["doc_id"]
    return pa.table({"doc_id": ids, "member": pc.is_in(ids, pa.array(members, pa.string()))})


def list_shards(*, sample: Sample, settings: ValidationSettings) -> Output:
    return Output({"shards.txt": _put_lines(sample, list(map(_name, sample.shards)))}, {"shards": len(sample.shards)})


def later_shards(corpus: Corpus) -> list[bool]:
    """For each shard, whether it came after validation data was first chosen."""
    base = set(corpus.store.read(corpus.outputs["validation_base"].files["shards.txt"]).decode().split())
    return [bool(base) and _name(shard) not in base for shard in corpus.shards]


def _name(shard: Shard) -> str:
    return shard.outputs["extracted"].files["table"][:16]


def _put_lines(sample: Sample, lines: list[str]) -> str:
    return sample.store.put("".join(f"{line}\n" for line in sorted(lines)).encode())
