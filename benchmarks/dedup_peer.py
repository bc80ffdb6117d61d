"""datatrove's four MinHash steps, as shipped. Run by the peer's interpreter: FILE LANGUAGE; prints the kept ids."""

import json
import sys
import tempfile
import time

from datatrove.data import Document
from datatrove.pipeline.dedup import minhash

with open(sys.argv[1]) as file, tempfile.TemporaryDirectory() as folder:
    documents = [Document(record["text"], record["id"]) for record in map(json.loads, file)]
    signer = minhash.MinhashDedupSignature(f"{folder}/signatures", language=sys.argv[2])
    signer.get_shingles("Loads the word splitter before the clock starts.")
    started = time.process_time()
    signer.run(iter(documents))
    count = signer.config.num_buckets
    for bucket in range(count):
        minhash.MinhashDedupBuckets(f"{folder}/signatures", f"{folder}/buckets").run(None, bucket, count)
    minhash.MinhashDedupCluster(f"{folder}/buckets", f"{folder}/removed").run()
    kept = [document.id for document in minhash.MinhashDedupFilter(f"{folder}/removed").run(iter(documents))]
    print(json.dumps({"kept": kept, "cpu": time.process_time() - started}))
