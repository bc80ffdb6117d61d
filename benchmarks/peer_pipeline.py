"""datatrove doing the work of `corpus build`, in its fastest set-up. It runs in datatrove's own environment.

Its Gopher, C4 and FineWeb filters judge every document and drop none; then MinHash, its PII step and gpt2 tokens.
Words are split by a regular expression, which is several times quicker than its spaCy and jieba splitters. Imports and
the loading of models are left off the clock. Arguments: a folder of JSONL, and a scratch folder.
"""

import copy
import json
import re
import sys
import time
from pathlib import Path

from datatrove.data import Document
from datatrove.pipeline.dedup import minhash
from datatrove.pipeline.filters import (
    C4QualityFilter,
    FineWebQualityFilter,
    GopherQualityFilter,
    GopherRepetitionFilter,
)
from datatrove.pipeline.formatters import PIIFormatter
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.tokens import DocumentTokenizer
from datatrove.utils.word_tokenizers import WordTokenizer
from loguru import logger


class RegexWords(WordTokenizer):
    words = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+|[^\w\s]")
    sentences = re.compile(r"[^.!?。！？]+[.!?。！？]*")

    def word_tokenize(self, text):
        return self.words.findall(text)

    def sent_tokenize(self, text):
        return self.sentences.findall(text)

    def span_tokenize(self, text):
        return [found.span() for found in self.sentences.finditer(text)]


def main(data: Path, scratch: Path) -> None:
    logger.remove()
    words = RegexWords()
    kinds = (GopherRepetitionFilter, GopherQualityFilter, C4QualityFilter, FineWebQualityFilter)
    filters = [kind(language=words) for kind in kinds]
    folders = {name: str(scratch / name) for name in ("signatures", "buckets", "clusters", "tokens")}
    signer = minhash.MinhashDedupSignature(folders["signatures"], language=words)
    tokenizer = DocumentTokenizer(
        folders["tokens"], tokenizer_name_or_path="openai-community/gpt2", eos_token="<|endoftext|>"
    )
    tokenizer.tokenizer.encode("warm")
    for judge in filters:
        judge.filter(Document("A sentence to warm up with. " * 20, "warm"))

    def judged(documents):
        for document in documents:
            for judge in filters:
                judge.filter(copy.copy(document))  # C4 edits the text
            yield document

    started = time.process_time()
    signer.run(judged(JsonlReader(str(data)).run()))
    buckets = signer.config.num_buckets
    for bucket in range(buckets):
        minhash.MinhashDedupBuckets(folders["signatures"], folders["buckets"]).run(None, bucket, buckets)
    minhash.MinhashDedupCluster(folders["buckets"], folders["clusters"]).run()
    kept = minhash.MinhashDedupFilter(folders["clusters"]).run(JsonlReader(str(data)).run())
    tokenizer.run(PIIFormatter().run(kept))
    print(json.dumps({"cpu": time.process_time() - started}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
