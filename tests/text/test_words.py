import re

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from corpus_assets.text.buffers import utf8
from corpus_assets.text.words import split_words


def hashes(text):
    data, _ = utf8(pa.array([text]))
    words = np.empty(len(data) // 2 + 1, np.uint64)
    return words[: split_words(data, 0, len(data), words)].tolist()


@given(st.text("abAB12éЖ 中文𠮷かカ，.-_\n\t😀", max_size=40))
def test_a_word_is_a_han_or_kana_character_or_a_run_of_other_letters_and_digits(text):
    plain = re.findall(r"[中文𠮷かカ]|[ab12éж]+", text.lower())
    found = hashes(text)
    assert found == [hashes(word)[0] for word in plain]
    assert len(set(found)) == len(set(plain))


def test_width_is_folded_and_digits_are_not():
    assert hashes("ＡＢＣ１２") == hashes("abc12") != hashes("abc13")
