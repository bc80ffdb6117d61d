"""The data card of a release."""

from typing import Any

from corpus_assets.errors import listed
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
    tokenizer, record = manifest["tokenizer"], compliance.stats
    return f"""# {escape(manifest["name"])}: {escape(manifest["mixture"])}

{manifest["tokens"]:,} tokens in {manifest["samples"]:,} samples of {manifest["sequence_length"]:,}, as \
`{manifest["dtype"]}` in `train.bin`, in training order. Each sample is from one domain. The seed is {manifest["seed"]}.

Tokenizer: {escape(tokenizer["name"])}, with {tokenizer["vocab_size"]:,} ids. Id {tokenizer["separator_id"]} ends a \
document.

## Mixture

{table(domains)}

## Sources

The counts are of kept text, before mixing.

{table([_source(row) for row in record["sources"]])}

## Compliance

Checked for {record["use"]} use. {_removals(record["sources"])}

{table(record["items"])}

## Waivers

{table([{name: waiver[name] for name in ("item", "covers", "by", "reason")} for waiver in record["waivers"]])}
"""


def _source(row: dict[str, Any]) -> dict[str, Any]:
    dates = [date for date in row["deliveries"] if date[0].isdigit()]
    span = [" to ".join(dict.fromkeys([dates[0], dates[-1]]))] if dates else []
    records = f" (records: {listed(row['record_licenses'])})" if row["record_licenses"] else ""
    return {
        "source": row["source"],
        "origin": row["origin"] or "not recorded",
        "license": row["license"] + records,
        "delivered": ", ".join([*span, *row["deliveries"][len(dates) :]]),
        "expires": row["expires"],
        "documents": row["documents"],
        "tokens": row["tokens"],
    }


def _removals(sources: list[dict[str, Any]]) -> str:
    unlicensed, taken_down = (sum(row[reason] for row in sources) for reason in ("unlicensed", "taken_down"))
    return f"Records left out for their own licence: {unlicensed:,}. Documents taken down: {taken_down:,}."
