"""Finds text that was read in the wrong encoding. Its characters are valid, so symbol density does not show it."""

import functools

import numpy as np
from numpy.typing import NDArray

from corpus_assets.text.buffers import Bytes, inlined
from corpus_assets.text.characters import decode

# Beside these, the table holds for each character the Latin-1 or Windows-1252 byte that it would have come from.
COMMON_HAN, RARE_HAN, REPLACEMENT, TELLTALE = 1, 2, 3, 4


@functools.cache
def suspects() -> Bytes:
    """What each character of the basic plane says about the encoding; 0 is nothing."""
    table = np.zeros(1 << 16, np.uint8)
    table[0x3400:0xA000] = table[0xE000:0xF900] = RARE_HAN
    # The first level of each national standard holds the characters in everyday use.
    for encoding, leads in (("gb2312", range(0xB0, 0xD8)), ("big5", range(0xA4, 0xC7)), ("euc_jp", range(0xB0, 0xD0))):
        trails = [*range(0xA1, 0xFF), *(range(0x40, 0x7F) if encoding == "big5" else ())]
        pairs = b"\n".join(bytes((lead, trail)) for lead in leads for trail in trails)
        codes = _codes(pairs.decode(encoding, "ignore"))
        table[codes[(codes >= 0x3400) & (codes < 0xA000)]] = COMMON_HAN
    high = np.arange(0x80, 0x100, dtype=np.uint8)
    table[_codes(high.tobytes().decode("cp1252", "replace"))] = table[high] = high
    table[0xFFFD] = REPLACEMENT
    # What GBK makes of UTF-8's curly quotes and dashes, and of its replacement character.
    table[_codes("’".encode().decode("gbk", "ignore") + "\ufffd".encode()[:2].decode("gbk"))] = TELLTALE
    return table


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@inlined
def misread(data: Bytes, at: int, end: int, lead: int, table: Bytes) -> int:
    """How many characters, the one before `at` included, are the bytes of one wider character read one by one."""
    wanted = 3 if 0xF0 <= lead <= 0xF4 else 2 if 0xE0 <= lead <= 0xEF else 0
    if 0xC2 <= lead <= 0xC5 or 0xCE <= lead <= 0xD1 or 0xD7 <= lead <= 0xD9:
        wanted = 1
    run, following, spaced = 0, True, False
    while at < end and run < 5:
        code, at = decode(data, at)
        byte = int(table[code]) if code < 0x10000 else 0
        following = following and (0x80 <= byte < 0xC0 or byte == REPLACEMENT)
        if byte < 0xA1 and not following:
            break
        run += 1
        # French sets a no-break space between `é` and `»`.
        if following and run == wanted and not (spaced and byte == 0xBB):
            return run + 1
        spaced = byte == 0xA0
    # A double-byte encoding gives longer runs of accented letters than any language has.
    return 1 if run == 5 and lead >= 0xC0 else 0


def mojibake_share(
    *,
    damaged: NDArray[np.int64],
    rare: NDArray[np.int64],
    han: NDArray[np.int64],
    non_ascii: NDArray[np.int64],
    characters: NDArray[np.int64],
) -> NDArray[np.float64]:
    """Rare Han counts only where there is more of it than real text has, as one Chinese encoding read as another."""
    damaged = damaged + np.where((rare >= 8) & (rare > 0.25 * han), rare, 0)
    # One stray character does not spoil a text that has few others outside ASCII.
    share: NDArray[np.float64] = np.minimum(damaged / np.maximum(non_ascii, 20 + characters // 60), 1)
    return share
