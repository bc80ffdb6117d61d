"""The names and columns of the labeled layer's tables. Each table also starts with `task`."""

import pyarrow as pa

COHEN, FLEISS, ALPHA = "cohen_kappa", "fleiss_kappa", "krippendorff_alpha"
REMEDIES = {
    "misunderstanding": "training",
    "carelessness": "training",
    "guideline_gap": "update the guideline",
    "disagreement": "arbitration",
}
STATUSES = ("found", "returned", "corrected", "confirmed")


def _of(kind: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), kind)


_ESTIMATE = _of("double", "value low high error raw") | {"band": "string", "items": "int64"}
COLUMNS = {
    "votes": _of("string", "batch item annotator label")
    | {"time": "timestamp[us]", "confidence": "double", "revised": "bool"}
    | _of("string", "guideline text_md5 file")
    | {"line": "int64"},
    "audits": _of("string", "batch item annotator vote verdict correct_label status remedy file") | {"line": "int64"},
    "agreement_by": _of("string", "scope subject other metric") | _ESTIMATE,
    "agreement": {"metric": "string"} | _ESTIMATE,
    "confusion": _of("string", "label other") | _of("double", "votes share"),
    "annotators": {"annotator": "string"}
    | _of("int64", "votes valid rework audited errors open " + " ".join(REMEDIES))
    | _of("double", "rework_rate error_rate kappa"),
    "batches": _of("string", "batch verdict metric")
    | _of("double", "value low high raw")
    | {"band": "string"}
    | _of("int64", "items compared withheld votes annotators")
    | {"guideline": "string", "stale": "bool"},
    "labels": _of("string", "item label")
    | {"confidence": "double", "votes": "int64", "day": "date32"}
    | _of("bool", "passed disputed")
    | _of("string", "withheld decided_by batch text_md5"),
    "labeled": _of("string", "item label doc_id fate"),
}


def schema_of(name: str) -> pa.Schema:
    return pa.schema({column: pa.type_for_alias(kind) for column, kind in ({"task": "string"} | COLUMNS[name]).items()})
