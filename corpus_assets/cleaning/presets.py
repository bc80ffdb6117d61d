"""The signals and line filters of the published rule sets. They are measured only where a rule reads one.

These sets count words between spaces; here a Han or kana character is a word too, so that they can be tried on Chinese.
"""

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.recipe.signals import DUPLICATE_NGRAMS, TOP_NGRAMS

_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\s\x1e\p{Han}\p{Hiragana}\p{Katakana}。，、；：！？“”（）]+"
_STOP_WORDS = ("the", "be", "to", "of", "and", "that", "have", "with")
_ENDED = r"""[.!?"”。！？]\s*$"""
_POLICY = r"(?i)javascript|terms of use|privacy policy|cookie policy|uses cookies|use of cookies|use cookies"
_DOCUMENT, _PIECE = "document", pl.col("piece")


def preset_signals(texts: pa.ChunkedArray, languages: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
    frame = pl.DataFrame({"text": pl.Series(texts), "language": pl.Series(languages)}).with_row_index(_DOCUMENT)
    text, size = pl.col("text"), _PIECE.str.len_chars()
    words = _pieces(frame, text.str.extract_all(_WORD))
    lines = _pieces(frame, text.str.split("\n"))
    grams = _pieces(frame, text.str.extract_all(r"(?s).")).with_columns(gram=_gram(4), whole=_whole(4))
    parts = [
        words.group_by(_DOCUMENT).agg(
            count=pl.len(),
            mean_word_length=size.mean(),
            alphabetic_word_share=_PIECE.str.contains(r"\p{L}").mean(),
            stop_words=_PIECE.str.to_lowercase().filter(_PIECE.str.to_lowercase().is_in(_STOP_WORDS)).n_unique(),
        ),
        lines.group_by(_DOCUMENT).agg(
            bullet_line_share=_PIECE.str.contains(r"^\s*[•·*\-‣●]").mean(),
            ellipsis_line_share=_PIECE.str.contains(r"(\.\.\.|…)\s*$").mean(),
            ended_line_share=_PIECE.str.contains(_ENDED).mean(),
            short_line_share=(size <= 30).mean(),
        ),
        _duplicates(lines, "line"),
        _duplicates(_pieces(frame, text.str.replace_all(r"\n\s*\n", "\0").str.split("\0")), "paragraph"),
        grams.filter("whole").group_by(_DOCUMENT).agg(character_4gram_share=1 - pl.col("gram").n_unique() / pl.len()),
        *(_top_ngram(words, n) for n in TOP_NGRAMS),
        *(_duplicate_ngrams(words, n) for n in DUPLICATE_NGRAMS),
    ]
    for part in parts:
        frame = frame.join(part, on=_DOCUMENT, how="left", maintain_order="left")
    count, language = pl.col("count").fill_null(1), pl.col("language")
    table = frame.with_columns(
        mean_word_length=pl.when(~language.is_in(["zh", "ja"])).then("mean_word_length"),
        stop_words=pl.when(language == "en").then("stop_words"),
        hash_ratio=text.str.count_matches("#") / count,
        ellipsis_ratio=text.str.count_matches(r"\.\.\.|…+") / count,
        newline_ratio=text.str.count_matches("\n") / count,
        sentences=text.str.count_matches(r"""[.!?]+["”')]?(\s|$)|[。！？]+"""),
        braces=text.str.count_matches(r"\{"),
        lorem_ipsum=text.str.count_matches("(?i)lorem ipsum"),
    ).drop(_DOCUMENT, "text", "language", "count")
    return {name: pa.chunked_array(table[name].to_arrow()) for name in table.columns}


def without_c4_lines(original: pa.ChunkedArray, edits: pa.Table, *, ended_only: bool) -> pa.Table:
    """Adds C4's line filters to the edits: three words at least, no notice, and for C4 itself an end mark."""
    text, line = pl.Series(pc.coalesce(edits["text"], original)), pl.element()
    wanted = (line.str.count_matches(_WORD) >= 3) & ~line.str.contains(_POLICY)
    wanted &= line.str.contains(_ENDED) | (not ended_only)
    lines = text.str.split("\n")
    kept = lines.list.eval(line.filter(wanted | (line.str.strip_chars() == "") | line.str.contains("\x1e")))
    gone = (lines.list.len() - kept.list.len()).cast(pl.Int32).to_arrow()
    edited = pc.if_else(pc.greater(gone, 0), kept.list.join("\n").to_arrow().cast(pa.large_string()), edits["text"])
    return edits.set_column(0, "lines_removed", pc.add(edits["lines_removed"], gone)).set_column(2, "text", edited)


def _pieces(frame: pl.DataFrame, split: pl.Expr) -> pl.DataFrame:
    """A row for each piece of each document. Blank lines are none, but a space is a character."""
    return frame.select(_DOCUMENT, piece=split).explode("piece").filter((_PIECE == " ") | _PIECE.str.contains(r"\S"))


def _gram(n: int) -> pl.Expr:
    """A hash of the document and the `n` pieces from this one on."""
    hashed = _PIECE.hash()
    return pl.struct(_DOCUMENT, *(hashed.shift(-ahead).alias(str(ahead)) for ahead in range(n))).hash()


def _whole(n: int) -> pl.Expr:
    return (pl.col(_DOCUMENT).shift(1 - n) == pl.col(_DOCUMENT)).fill_null(False)


def _duplicates(pieces: pl.DataFrame, unit: str) -> pl.DataFrame:
    again, size = ~_PIECE.is_first_distinct(), _PIECE.str.len_chars()
    shares = {
        f"duplicate_{unit}_share": again.mean(),
        f"duplicate_{unit}_character_share": (size * again).sum() / size.sum(),
    }
    return pieces.filter(_PIECE != " ").group_by(_DOCUMENT).agg(**shares)


def _top_ngram(words: pl.DataFrame, n: int) -> pl.DataFrame:
    size = _PIECE.str.len_chars()
    grams = words.with_columns(gram=_gram(n), whole=_whole(n), width=size.rolling_sum(n).shift(1 - n))
    times = pl.len().over("gram") * pl.col("whole")
    taken = grams.with_columns(times=times * (times > 1)).group_by(_DOCUMENT)
    top = (pl.col("times") * pl.col("width")).filter(pl.col("times") == pl.col("times").max()).max()
    return taken.agg((top / size.sum()).clip(0, 1).alias(f"top_{n}gram_share"))


def _duplicate_ngrams(words: pl.DataFrame, n: int) -> pl.DataFrame:
    size = _PIECE.str.len_chars()
    covered = (~_gram(n).is_first_distinct() & _whole(n)).cast(pl.Int8).rolling_max(n, min_samples=1)
    share = (size * pl.col("covered")).sum() / size.sum()
    return words.with_columns(covered=covered).group_by(_DOCUMENT).agg(share.alias(f"duplicate_{n}gram_share"))
