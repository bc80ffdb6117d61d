"""Each compiled or vectorised step equals a plain statement of it."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from datasketch import MinHash
from hypothesis import given
from hypothesis import strategies as st

from corpus_assets.dedup.bands import band_width
from corpus_assets.dedup.grams import filter_of, find, units_of
from corpus_assets.dedup.groups import repeated
from corpus_assets.dedup.permutations import SCHEME, SEED, SIZE
from corpus_assets.dedup.shingles import jaccard, shingle_sets
from corpus_assets.dedup.signatures import minhash
from corpus_assets.text.buffers import utf8
from tests.dedup.texts import shingles

TEXTS = st.lists(st.sampled_from(["ab ", "Ab", "c_", "1", "茶", "水", ",", "\n", " ", "("]), max_size=40).map("".join)


def code_shingles(text):
    tokens = re.findall(r"[A-Za-z0-9_]+|\S", text)
    return {tuple(tokens[at : at + 5]) for at in range(len(tokens) - 4)}


@given(st.lists(TEXTS, max_size=3), st.booleans())
def test_signatures_equal_datasketchs_bit_for_bit(texts, code):
    column = pa.array(texts, pa.large_string())
    permutations = MinHash(num_perm=SIZE, seed=SEED, scheme=SCHEME).permutations.astype(np.uint32)
    permutations.flags.writeable = False
    hashes, bounds = shingle_sets(column, code)
    for row, signature in enumerate(minhash(*utf8(column), permutations, code)[0]):
        theirs = MinHash(num_perm=SIZE, seed=SEED, scheme=SCHEME, hashfunc=lambda value: value >> 32)
        for value in hashes[bounds[row] : bounds[row + 1]].tolist():
            theirs.update(value)
        assert signature.tolist() == theirs.hashvalues.tolist()


@given(TEXTS, TEXTS, TEXTS, st.booleans())
def test_similarity_is_the_jaccard_of_the_sets_of_five_grams(shared, one, other, code):
    texts = [shared + one, shared + other]
    hashes, (start, middle, end) = shingle_sets(pa.array(texts), code)
    hashes.flags.writeable = False
    first, second = map(code_shingles if code else shingles, texts)
    expected = len(first & second) / max(len(first | second), 1)
    assert jaccard(hashes, np.array([[start, middle, middle, end]])).tolist() == [expected]


@given(st.lists(st.sampled_from([0, 1, 2, 1 << 40, (1 << 40) + 1, (1 << 64) - 1]), max_size=12))
def test_repeated_keys_are_grouped_by_their_whole_value(keys):
    places, groups = repeated(np.array(keys, np.uint64))
    expected = sorted((key, place) for place, key in enumerate(keys) if Counter(keys)[key] > 1)
    assert places.tolist() == [place for _, place in expected]
    assert groups.tolist() == [sorted({key for key, _ in expected}).index(key) for key, _ in expected]


@given(st.lists(st.integers(0, (1 << 64) - 1), min_size=1, max_size=300), st.integers(0, (1 << 64) - 1))
def test_an_n_gram_is_found_at_its_first_place(values, other):
    values = sorted(values + values[:5])
    grams = np.array(values, np.uint64)
    for value in (*values, other):
        assert find(grams, filter_of(grams), np.uint64(value)) == (
            values.index(value) if value in values else len(values)
        )


@pytest.mark.parametrize(
    "forms",
    [
        ("Pay $1,000 for 3x", "pay 1000 FOR 3 x", "Ｐａｙ　１０００，ｆｏｒ（３ｘ）", "P\u200bay 1 000 for\n3x"),
        ("A. 北京 B. 上海", "(a)北京；(b)上海", "北 京 上 海"),
    ],
)
def test_units_ignore_case_width_spacing_punctuation_and_option_letters(forms):
    assert len({tuple(units_of([form])[0]) for form in forms}) == 1
    assert tuple(units_of([forms[0]])[0]) != tuple(units_of([forms[0].replace("3", "4").replace("京", "方")])[0])


@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.7, 0.8, 0.9, 1])
def test_bands_propose_nearly_all_pairs_just_above_any_threshold(threshold):
    width = band_width(threshold)
    assert 1 - (1 - min(threshold + 0.05, 1) ** width) ** ((SIZE - 1) // width) > 0.995
