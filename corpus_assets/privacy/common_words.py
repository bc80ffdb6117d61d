"""Words that stand where a name might, and are none."""

# ruff: noqa: SIM905

import functools
import re

from corpus_assets.privacy.chinese_model import jieba_folder

# These also begin the job or the department that follows a full name in a signature.
OF_WORK = frozenset(
    """admin administrator community development info management network office project public sales security service
    services software staff support system systems team technology""".split()
)
# With one of these, the capitalised words around it name a body, a place or a thing.
IMPERSONAL = OF_WORK | frozenset(
    """academy agency airport association authors avenue bank board bot bug bugs center centre clinic club co college
    committee company corp corporation council department desk developers driver foundation gallery gmbh group hospital
    hotel inc institute kernel lab labs library limited linux list llc ltd mailing maintainers museum restaurant road
    school society station store studio technologies university user users""".split()
)
# Capitalised at the start of a sentence or as a label, these stand next to a name and are no part of it.
ORDINARY = frozenset(
    """about after all also and any as at before both but by for from here how if in it its not of on or our since
    that the their then there these they this those to via we what when where which while who why with you your
    again asap now please today tomorrow tonight yesterday
    afternoon bye cheers congrats dear evening goodbye greetings hello hey hi morning ok okay regards sorry thank thanks
    welcome yes
    add apply ask call contact drop fix follow give invite let meet message reach remove replace reply report see send
    sent tell text try update visit write written
    address cc cell copyright email e-mail fax home mail mobile name note phone subject tel telephone
    anonymous author customer director editor engineer madam maintainer manager none owner president reader reviewer
    secretary sir unknown""".split()
)
# What no first name ends in, unlike `Congratulations` and `Added`.
_ORDINARY_ENDING = re.compile(r".{4}(?:tions?|ments?|ness|fully|ously)$|.{2}(?:[dgknpstvxz]ed|ied)$")


def is_ordinary_opening(word: str) -> bool:
    """Whether a name that follows this word starts after it. One letter may be an initial."""
    word = word.lower()
    return len(word) > 1 and (word in ORDINARY or word in IMPERSONAL or bool(_ORDINARY_ENDING.search(word)))


def is_chinese_word(text: str) -> bool:
    """Whether it is common as something other than a name."""
    return text.encode() in _chinese_words()


@functools.cache
def _chinese_words() -> frozenset[bytes]:
    """Each line of jieba's dictionary has a word, its count and its class, which is `nr` for a name."""
    return frozenset(re.findall(rb"\n([^ ]{6,9}+) \d{3,}+ (?!nr)", (jieba_folder() / "dict.txt").read_bytes()))
