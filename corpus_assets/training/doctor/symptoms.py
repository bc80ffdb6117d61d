"""The known symptoms with the probes of each, and the pre-flight checklist."""

import re
from dataclasses import dataclass

from corpus_assets.errors import CorpusError, listed
from corpus_assets.training.doctor import history, keeping, losing, mixing
from corpus_assets.training.doctor.case import Probe


@dataclass(frozen=True)
class Symptom:
    about: str
    words: str
    """A pattern that finds it in the user's own description."""
    probes: tuple[Probe, ...]


# A description is taken for the first whose words it holds, so the more particular come first.
SYMPTOMS = {
    "english-in-chinese": Symptom("English inside Chinese data", "english|rout|英文", (keeping.routing,)),
    "chinese-weak": Symptom(
        "Chinese is weak", "chinese|中文", (mixing.chinese_share, losing.chinese_survival, keeping.tokenizer_coverage)
    ),
    "code-worse": Symptom("Code or maths is worse after cleaning", "code|math|代码|数学", (losing.drop_reasons,)),
    "law-worse": Symptom("Law or medicine is worse", "law|legal|medic|dedup|法律|医", (losing.too_much_dedup,)),
    "worse-after-masking": Symptom("The model is worse after masking", "mask|drift|脱敏", (keeping.drift,)),
    "advice-deleted": Symptom("Advice text is deleted", "advice|keyword|误删", (losing.keywords,)),
    "boilerplate": Symptom("Boilerplate in the output", "boiler|template|模板", (keeping.templates,)),
    "saw-tooth": Symptom(
        "The loss saw-tooths", "saw|oscillat|锯齿", (mixing.windows, mixing.huge_documents, mixing.seed)
    ),
    "repetitive": Symptom(
        "Repetitive output", "repe[at]|重复", (keeping.duplicates, mixing.epochs, mixing.dominant_domain)
    ),
    "agreement-decaying": Symptom(
        "Agreement is decaying", "agree|kappa|guideline|一致", (history.guideline, history.decay)
    ),
    "not-reproducible": Symptom(
        "A run cannot be reproduced", "reproduc|复现", (history.snapshots, history.pins, history.commits)
    ),
    "tasks-worse": Symptom(
        "Loss falls but tasks get worse",
        "task|contamin|下游",
        (keeping.duplicates, keeping.contamination, history.skills),
    ),
    "domain-not-learnt": Symptom("A domain is not learnt", "domain|learn|领域", (losing.survival, mixing.small_share)),
    "plateau": Symptom(
        "The loss will not fall",
        "plateau|fall|stuck|flat|不降",
        (keeping.pass_rates, losing.survival, keeping.language, keeping.tokenizer_coverage, keeping.fragments),
    ),
}

# Only what is amiss in any project: little Chinese, or a small domain, may be just what the user wants.
CHECKLIST: dict[str, tuple[Probe, ...]] = {
    "intake": (keeping.language, keeping.routing),
    "cleaning": (
        *(losing.survival, losing.drop_reasons, losing.keywords, losing.too_much_dedup),
        *(keeping.pass_rates, keeping.fragments, keeping.templates, keeping.duplicates, keeping.contamination),
        keeping.drift,
    ),
    "labelling": (history.guideline, history.decay),
    "release": (keeping.tokenizer_coverage, mixing.epochs, mixing.windows, mixing.huge_documents, history.pins),
}


def symptom_named(text: str) -> str:
    if text in SYMPTOMS:
        return text
    for name, symptom in SYMPTOMS.items():
        if re.search(symptom.words, text, re.IGNORECASE):
            return name
    raise CorpusError(f"`{text}` is no symptom that the doctor knows. Known: {listed(SYMPTOMS, most=len(SYMPTOMS))}.")
