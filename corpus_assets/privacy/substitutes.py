"""What takes an identifier's place when it gets no look-alike: a placeholder, or something more general."""

import re

from corpus_assets.privacy.detection import Hit


def placeholder(hit: Hit) -> str:
    return f"[{hit.kind}]"


def generalised(hit: Hit) -> str:
    """A kind that has no wider class gets its placeholder."""
    if hit.kind == "AGE":
        decade = int(hit.value) // 10 * 10
        return f"{decade}–{decade + 10}"
    if hit.kind == "BIRTH_DATE":
        return str(re.findall(r"(?:19|20)\d\d", hit.value)[0]) + "年" * ("年" in hit.value)
    if hit.kind == "ADDRESS":
        city = re.match(r"(\D{2,16}?(?:市(?!场)|自治州|县|縣))", hit.value) or re.search(
            r", ([A-Z][a-z][A-Za-z. ]+(?:, [A-Z]{2}\b)?)(?:,? \d{5}(?:-\d{4})?|,? [A-Z\d]{2,4} ?\d[A-Z]{2}|"
            r"(?<=[A-Z]{2}))$",
            hit.value,
        )
        return city[1] if city else placeholder(hit)
    return placeholder(hit)
