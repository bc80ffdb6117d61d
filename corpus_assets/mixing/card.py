"""The data card of a release."""

from typing import Any

from corpus_assets.markdown import escape, table
from corpus_assets.store.objects import Output


def data_card(manifest: dict[str, Any], compliance: Output) -> str:
    domains = [
        {
            "domain": name,
            "target": f"{domain['target']:.2%}",
            "achieved": f"{domain['achieved']:.2%}",
            "tokens": domain["tokens"],
            "available": domain["available"],
            "epochs": f"{domain['epochs']:.2f}",
        }
        for name, domain in manifest["domains"].items()
    ]
    tokenizer = manifest["tokenizer"]
    return f"""# {escape(manifest["name"])}: {escape(manifest["mixture"])}

{manifest["tokens"]:,} tokens in {manifest["samples"]:,} samples of {manifest["sequence_length"]:,}, as \
`{manifest["dtype"]}` in `train.bin`, in training order. Each sample is from one domain. The seed is {manifest["seed"]}.

Tokenizer: {escape(tokenizer["name"])}, with {tokenizer["vocab_size"]:,} ids. Id {tokenizer["separator_id"]} ends a \
document.

## Mixture

{table(domains)}

## Sources

Checked for {compliance.stats["use"]} use. The counts are of kept text, before mixing.

{table(compliance.stats["sources"])}
"""
