"""How well the tokenizer covers each domain, from a sample of the stored token ids."""

import re
from collections import defaultdict
from typing import Any

import msgspec
import numpy as np

from corpus_assets.labeling.stages import HEALTH
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output

_TOKENS, _SHARDS = 400_000, 8
# A byte-level vocabulary spells the bytes that do not print as the characters from U+0100 on.
_UNPRINTED = (*range(33), *range(127, 161), 173)
_AS_BYTES = {256 + place: byte for place, byte in enumerate(_UNPRINTED)}
_BYTE_LEVEL_PIECE = re.compile(r"[\xa1-\xff\u0122-\u0143]")
_FALLBACK_PIECE = re.compile(r"<0x[89A-F][0-9A-F]>")


class _Model(msgspec.Struct):
    vocab: dict[str, int] | list[tuple[str, float]] = {}
    unk_token: str | None = None
    unk_id: int | None = None


class _Definition(msgspec.Struct):
    model: _Model
    pre_tokenizer: Any = None
    decoder: Any = None


def coverage(corpus: Corpus) -> dict[str, dict[str, float]]:
    """`coverage` is the share of tokens that are whole characters: not the unknown token, nor a character's piece."""
    pin = corpus.outputs["tokenizer"]
    size = pin.stats["vocab_size"]
    # Reading a vocabulary costs more than all the rest, so it is done once for a tokenizer.
    store, definition = corpus.store, pin.files["tokenizer.json"]
    key = [HEALTH.name, HEALTH.version, definition]
    known = store.remembered(key, lambda: Output({}, {"ids": _uncovered(store.read(definition))}))
    pieces, unknown = known.stats["ids"]
    domains: dict[str, list[Shard]] = defaultdict(list)
    for shard in corpus.shards:
        if shard.outputs["tokens"].stats.get("tokens"):
            domains[shard.domain].append(shard)
    found = {}
    for domain, shards in domains.items():
        drawn = sorted(shards, key=lambda shard: shard.outputs["extracted"].files["table"])[:_SHARDS]
        ids = [shard.bulk("tokens").values.to_numpy() for shard in drawn]
        # A step that 2 and 3 do not divide, since a character's pieces come in twos and threes.
        step = sum(map(len, ids)) // _TOKENS // 6 * 6 + 1
        counts = np.bincount(np.concatenate([part[::step] for part in ids]), minlength=size)
        shares = {
            "coverage": 1 - counts[pieces + unknown].sum() / counts.sum(),
            "unknown_share": counts[unknown].sum() / counts.sum(),
            "vocabulary_used": np.count_nonzero(counts) / size,
        }
        found[domain] = {name: round(float(share), 4) for name, share in shares.items()}
    return found


def _uncovered(definition: bytes) -> tuple[list[int], list[int]]:
    """The ids of pieces of characters, and of the unknown token."""
    tokenizer = msgspec.json.decode(definition, type=_Definition)
    model = tokenizer.model
    vocab = model.vocab if isinstance(model.vocab, dict) else {token: n for n, (token, _) in enumerate(model.vocab)}
    if "ByteLevel" in f"{tokenizer.pre_tokenizer}{tokenizer.decoder}":
        pieces = [token for token in filter(_BYTE_LEVEL_PIECE.search, vocab) if _is_piece(token)]
    else:
        pieces = list(filter(_FALLBACK_PIECE.fullmatch, vocab))
    unknown = vocab.get(model.unk_token) if model.unk_token else model.unk_id
    return [vocab[token] for token in pieces], [] if unknown is None else [unknown]


def _is_piece(token: str) -> bool:
    return "\ufffd" in token.translate(_AS_BYTES).encode("latin-1", "ignore").decode(errors="replace")
