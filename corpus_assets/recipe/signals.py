"""The numbers that are measured of each document. Rules hold them to limits, and SQL rules may name any of them."""

from dataclasses import dataclass
from typing import Literal

Group = Literal["shape", "code", "preset", "syntax", "model"]
"""`shape` is always measured, and the others where a domain needs them. The last two are columns of `scores`."""


@dataclass(frozen=True)
class Signal:
    group: Group
    help: str


def _group(group: Group, **helps: str) -> dict[str, Signal]:
    return {name: Signal(group, text) for name, text in helps.items()}


TOP_NGRAMS = (2, 3, 4)
DUPLICATE_NGRAMS = (5, 6, 7, 8, 9, 10)

SIGNALS = {
    **_group(
        "shape",
        words="Number of words; a Han or kana character is a word.",
        characters="Number of characters.",
        letter_share="Share of the visible characters that are letters, Han or kana.",
        han_share="Share of the visible characters that are Han.",
        digit_share="Share of the visible characters that are digits.",
        punctuation_share="Share of the visible characters that are punctuation.",
        symbol_share="Share of the visible characters that are symbols or emoji.",
        control_share="Share of the characters that are control codes, invisible or for private use.",
        mojibake_share="Share of the non-ASCII characters that come from reading bytes in the wrong encoding.",
        blob_share="Share of the visible characters in runs of Base64, hexadecimal or the like.",
        repeated_line_share="Share of the words in lines that came earlier.",
        repeated_ngram_share="Share of the words in runs of ten or more that came earlier.",
        loop_share="Share of the words in a phrase that repeats back to back, from its third time on.",
        sentence_share="Share of the words in sentences: spans with an end mark, or with function words.",
        keyword_share="Share of the words that lie outside sentences and repeat a recent word.",
        top_word_share="Share of the first 600 words taken by the commonest content word or pair of Han characters.",
        alternation_share="Share of the sentences that switch between Chinese and English, to and fro in a paragraph.",
        template_share="Share of the original text that was removed as boilerplate.",
        language_certainty="The language's score; 0 if its letters read as no language, none for a table or listing.",
        spam_share="Share of the words in advert keywords, if the context is an advert's.",
        sensitive="The topics of the sensitive keywords found, as a list.",
        year="The record's timestamp, as a year with a fraction.",
        age_days="Days from the record's timestamp to the date of its delivery.",
    ),
    **_group(
        "code",
        long_line_share="Share of the text in lines of over 1,000 bytes.",
        generated_marks="1 if a comment at the head says that a tool wrote the file, else 0.",
    ),
    **_group(
        "preset",
        mean_word_length="Mean length of the words between spaces; none for Chinese and Japanese.",
        stop_words="How many of Gopher's eight stop words occur; English only.",
        alphabetic_word_share="Share of the words between spaces that hold a letter.",
        hash_ratio="`#` signs per word.",
        ellipsis_ratio="Ellipses per word.",
        bullet_line_share="Share of the lines that start with a bullet.",
        ellipsis_line_share="Share of the lines that end in an ellipsis.",
        ended_line_share="Share of the lines that end in an end mark.",
        short_line_share="Share of the lines that have at most 30 characters.",
        newline_ratio="Line breaks per word.",
        duplicate_line_share="Share of the lines that came earlier.",
        duplicate_line_character_share="Share of the characters in lines that came earlier.",
        duplicate_paragraph_share="Share of the paragraphs that came earlier.",
        duplicate_paragraph_character_share="Share of the characters in paragraphs that came earlier.",
        **{f"top_{n}gram_share": f"Share of the characters in the commonest word {n}-gram." for n in TOP_NGRAMS},
        **{
            f"duplicate_{n}gram_share": f"Share of the characters in word {n}-grams that came earlier."
            for n in DUPLICATE_NGRAMS
        },
        character_4gram_share="Share of the character 4-grams that came earlier.",
        sentences="Number of end marks.",
        braces="Number of `{`.",
        lorem_ipsum="Number of times that `lorem ipsum` occurs.",
    ),
    **_group("syntax", syntax_errors="1 if the code does not parse, 0 if it does, none if that cannot be told."),
    **_group(
        "model",
        perplexity="Per letter under the n-gram model of its language, or per token under a causal model.",
        perplexity_rank="Share of the pinned sample, in its language, that has a lower perplexity.",
        perplexity_ratio="Perplexity over that of the median text of the sample, scrambled for an n-gram model.",
        order_gain="Bits per letter by which the n-gram model prefers the text to a scrambled copy of it.",
        sensitive_score="The score from `sensitive.classifier`, for documents that hold a sensitive keyword.",
    ),
}
SCORED = frozenset(name for name, signal in SIGNALS.items() if signal.group in ("syntax", "model"))

# The columns of `extracted` that a SQL rule may name.
FIELDS = (
    "doc_id",
    "source",
    "date",
    "source_file",
    "source_id",
    "language",
    "language_score",
    "parallel",
    "timestamp",
    "url",
    "title",
    "label",
    "meta",
)
