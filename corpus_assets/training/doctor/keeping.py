"""Probes for harmful text that was kept: copies, test items, templates, junk, fragments and stray languages."""

from collections.abc import Iterator
from itertools import islice

from corpus_assets.errors import listed
from corpus_assets.recipe.dedup import NEAR
from corpus_assets.recipe.rules import RULES
from corpus_assets.training.doctor.case import CERTAIN, FEWEST, LIKELY, POSSIBLE, Case, Row, Suspicion, beyond

_MOST_COPIES, _SIGNATURES = 0.02, 20_000
_TEMPLATE_SAMPLE, _TEMPLATE_SHARE, _TEMPLATE_LENGTH = 300, 0.1, 20
_JUNK = ("mojibake", "control_characters", "encoded_blob", "looped", "symbols")
_MOST_JUNK, _MOST_FRAGMENTS, _FRAGMENT_WORDS, _MOST_STRAY, _MOST_ENGLISH = 0.05, 0.2, 10, 0.15, 0.1
# Tokens for a word, where a Han character is a word. A byte for a token gives 3 and about 5.5.
_MOST_TOKENS = {"zh": 2.0, "ja": 2.0, "ko": 5.0}
_MOST_TOKENS_ELSE, _FEWEST_TOKENS = 3.5, 0.05

_KEPT = "FROM selection JOIN (SELECT * EXCLUDE (sensitive) FROM signals) USING (doc_id) WHERE kept"
# A short line may be a heading, which an encyclopedia repeats and needs.
_SHARED_LINES = rf"""
    WITH sampled AS (
        SELECT doc_id, source, domain, string_split(text, chr(10)) AS lines,
               count(*) OVER (PARTITION BY source, domain) AS size
        FROM documents WHERE doc_id IN (
            SELECT unnest(min(doc_id, {_TEMPLATE_SAMPLE})) FROM selection
            WHERE kept AND domain IN $domains::VARCHAR[] GROUP BY source
        )
    ), placed AS (
        SELECT doc_id, source, domain, size, trim(unnest(lines)) AS text, generate_subscripts(lines, 1) AS line
        FROM sampled
    )
    SELECT source, domain, count(DISTINCT doc_id) / size AS share,
           min_by({{'doc_id': doc_id, 'line': line}}, doc_id, 3) AS places
    FROM placed WHERE strlen(text) >= {_TEMPLATE_LENGTH} AND regexp_matches(text, '\pL')
    GROUP BY source, domain, size, text HAVING count(DISTINCT doc_id) >= 10 AND share > {_TEMPLATE_SHARE}
    QUALIFY row_number() OVER (PARTITION BY source, domain ORDER BY share DESC, text) = 1 ORDER BY source
"""
_LANGUAGES = f"""
    SELECT domain, language, count(*) AS documents, sum(words) / sum(sum(words)) OVER (PARTITION BY domain) AS share,
           min(doc_id, 3) AS examples
    {_KEPT} AND words > 0 AND domain IN $domains::VARCHAR[] GROUP BY domain, language ORDER BY domain, share DESC
"""


def duplicates(case: Case) -> Iterator[Suspicion]:
    for finding in case.failed("selection.duplicates_left"):
        severity = beyond(max(row["share"] for row in finding.evidence), 0.01)
        yield Suspicion("duplicates", severity, finding.message, None, finding.evidence)
    for domain, settings in case.domains.items():
        if (settings["dedup"]["near"] or 1) > NEAR and settings["profile"] != "legal":
            yield from _near_copies(case, domain)


def _near_copies(case: Case, domain: str) -> Iterator[Suspicion]:
    """The build's own audit goes by the domain's threshold, so it cannot tell that the threshold is too lax."""
    from datasketch import LeanMinHash, MinHashLSH

    from corpus_assets.dedup.minhashes import read_minhashes
    from corpus_assets.dedup.permutations import SIZE

    query = "SELECT doc_id FROM selection WHERE kept AND domain = $domain LIMIT $most"
    kept = {row["doc_id"] for row in case.rows(query, domain=domain, most=_SIGNATURES)}
    own = (pair for pair in read_minhashes(case.project.root, case.snapshot.id) if pair[0] in kept)
    index, copies = MinHashLSH(num_perm=SIZE, params=(16, 8)), []
    first: dict[str, LeanMinHash] = {}
    for doc_id, signature in islice(own, len(kept)):
        if any(signature.jaccard(first[other]) >= NEAR for other in index.query(signature)):
            copies.append(doc_id)
        else:
            first[doc_id] = signature
            index.insert(doc_id, signature)
    if len(copies) >= FEWEST and (share := len(copies) / len(kept)) > _MOST_COPIES:
        message = f"{share:.0%} of {len(kept):,} kept documents of `{domain}` are {NEAR:.0%} or more like another."
        key = f"domains.{domain}.dedup.near"
        yield Suspicion("duplicates", beyond(share, _MOST_COPIES), message, key, case.quoted(copies[:3]))


def contamination(case: Case) -> Iterator[Suspicion]:
    built = case.snapshot.recipe["evals"]
    if late := [name for name in case.project.recipe.evals if name not in built]:
        message = f"This snapshot was built before the recipe named {listed(late)}, so it may hold their items. Build."
        yield Suspicion("contamination", CERTAIN, message, "evals")
    for run in case.runs:
        found = case.snapshot.whole["eval_matches"][""].stats["by_eval"]
        if missed := [row for row in found if row["eval"] not in run.evals and row["contaminated"]]:
            names = listed(row["eval"] for row in missed)
            message = f"Run {run.name} trained on a snapshot that was not cleaned of {names}, which the sources hold."
            yield Suspicion("contamination", CERTAIN, message, "evals", missed)
    for finding in case.failed("eval_index.usable_items"):
        yield Suspicion("contamination", LIKELY, finding.message, "evals", finding.evidence)
    if unknown := sorted({skill for run in case.runs for skill in run.scores} - {*built, *late}):
        message = f"Runs are scored on {listed(unknown)}, and no set of that name is kept out of the data."
        yield Suspicion("contamination", POSSIBLE, message, "evals")
    if not built:
        case.unchecked.append("Contamination: the snapshot has no `evals` to look for.")


def templates(case: Case) -> Iterator[Suspicion]:
    """Counted afresh in the text as released, so it also finds what `mine: false` or an old pin lets through."""
    for row in case.rows(_SHARED_LINES, domains=case.with_profile("prose", "none")):
        mining = case.domains[row["domain"]]["boilerplate"]["mine"]
        message = f"One line stands in {row['share']:.0%} of the kept documents of `{row['source']}`."
        message += " See the view `new_templates`, and list it or run `corpus refit`." * bool(mining)
        key = f"domains.{row['domain']}.boilerplate.{'phrases' if mining else 'mine'}"
        evidence = [place | quote for place in row["places"] for quote in case.quoted([place["doc_id"]])]
        yield Suspicion("templates", beyond(row["share"], _TEMPLATE_SHARE), message, key, evidence)


def _kept_with(case: Case, condition: str, domains: list[str], limit: float) -> Iterator[tuple[str, float, list[str]]]:
    query = f"""
        SELECT domain, count(*) FILTER ({condition}) AS hits, hits / count(*) AS share,
               min(doc_id, 3) FILTER ({condition}) AS examples
        {_KEPT} AND domain IN $domains::VARCHAR[] GROUP BY domain HAVING hits >= {FEWEST} AND share > {limit}
    """
    return ((row["domain"], row["share"], row["examples"]) for row in case.rows(query, domains=domains))


def pass_rates(case: Case) -> Iterator[Suspicion]:
    """Junk that passes, judged by the most lenient default of any profile."""
    for rule in (RULES[name] for name in _JUNK):
        condition = f"{rule.signal} > {max(rule.limits.values())}"
        for domain, share, examples in _kept_with(case, condition, case.with_profile(*rule.limits, "none"), _MOST_JUNK):
            message = f"{share:.0%} of the kept documents of `{domain}` would fail the default rule `{rule.name}`."
            key = f"domains.{domain}.rules.{rule.name}"
            yield Suspicion("pass_rates", beyond(share, _MOST_JUNK), message, key, case.quoted(examples))


def fragments(case: Case) -> Iterator[Suspicion]:
    domains = case.with_profile("prose", "technical", "legal", "none")
    for domain, share, examples in _kept_with(case, f"words < {_FRAGMENT_WORDS}", domains, _MOST_FRAGMENTS):
        message = f"{share:.0%} of the kept documents of `{domain}` have under {_FRAGMENT_WORDS} words."
        key = f"domains.{domain}.rules.too_short"
        yield Suspicion("fragments", beyond(share, _MOST_FRAGMENTS), message, key, case.quoted(examples))


def tokenizer_coverage(case: Case) -> Iterator[Suspicion]:
    """Of the languages that the corpus is meant to hold. A stray one is no fault of the tokenizer."""
    meant = {"zh", "en", *(found[0]["language"] for _, found in _languages(case) if found)}
    meant.update(*(domain["languages"] for domain in case.domains.values()))
    query = f"""
        SELECT language, sum(tokens) / greatest(sum(words), 1) AS tokens_a_word,
               sum(tokens) / sum(sum(tokens)) OVER () AS share
        {_KEPT} AND domain IN $domains::VARCHAR[] GROUP BY language QUALIFY language NOT IN ('code', 'und')
    """
    for row in case.rows(query, domains=case.with_profile("prose", "legal", "chat", "none")):
        limit = _MOST_TOKENS.get(row["language"], _MOST_TOKENS_ELSE)
        if row["language"] in meant and row["tokens_a_word"] > limit and row["share"] > _FEWEST_TOKENS:
            message = f"The tokenizer spends {row['tokens_a_word']:.1f} tokens on a word of `{row['language']}`."
            yield Suspicion("tokenizer_coverage", beyond(row["tokens_a_word"], limit), message, "tokenizer", [row])


def _languages(case: Case) -> Iterator[tuple[str, list[Row]]]:
    """The domains that do not say which languages they are meant to hold."""
    names = case.with_profile("prose", "technical", "legal", "none")
    found = case.rows(_LANGUAGES, domains=[name for name in names if not case.domains[name]["languages"]])
    return ((name, [row for row in found if row["domain"] == name]) for name in names)


def language(case: Case) -> Iterator[Suspicion]:
    """Text in no language, or in many besides the domain's main one, Chinese and English."""
    for domain, found in _languages(case):
        stray = [row for row in found if row["language"] not in ("zh", "en", "code")]
        stray = [row for row in stray if row is not found[0] or row["language"] == "und"]
        share = sum(row["share"] for row in stray)
        if share > _MOST_STRAY and sum(row["documents"] for row in stray) >= FEWEST:
            message = f"{share:.0%} of the words of `{domain}` are in {listed(str(row['language']) for row in stray)}."
            key = f"domains.{domain}.languages"
            yield Suspicion("language", beyond(share, _MOST_STRAY), message, key, case.quoted(stray[0]["examples"]))


def routing(case: Case) -> Iterator[Suspicion]:
    for domain, found in _languages(case):
        for row in found[1:] if found and found[0]["language"] == "zh" else ():
            if row["language"] == "en" and row["share"] > _MOST_ENGLISH and row["documents"] >= FEWEST:
                message = f"{row['share']:.0%} of the words of the Chinese domain `{domain}` are English documents."
                key = f"domains.{domain}.route.en"
                yield Suspicion(
                    "routing", beyond(row["share"], _MOST_ENGLISH), message, key, case.quoted(row["examples"])
                )


def drift(case: Case) -> Iterator[Suspicion]:
    for finding in case.failed("privacy_review.masking_drift"):
        named = [row for row in finding.evidence if f"`domains.{row['domain']}.pii." in finding.message]
        key = finding.message.partition("`domains.")[2].split("`")[0].partition(":")[0]
        yield Suspicion("drift", CERTAIN, finding.message, f"domains.{key}", named)
