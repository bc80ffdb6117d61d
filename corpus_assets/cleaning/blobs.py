"""Finds encoded data in text: Base64, hexadecimal, percent escapes."""

from corpus_assets.text.buffers import Bytes, inlined, lean

_BLOB_RUN = 32


@lean
def blob_bytes(data: Bytes, at: int, end: int) -> int:
    """The bytes in long runs of ASCII in which digits, capitals and small letters keep changing places."""
    total, floor = 0, at
    at += _BLOB_RUN - 1
    while at < end:
        # Any long run covers one of the bytes probed, so most of a text is never looked at.
        first = at
        while first >= floor and _in_blob(data[first]):
            first -= 1
        if at - first < _BLOB_RUN:
            floor, at = first + 1, first + _BLOB_RUN
            continue
        while at < end and _in_blob(data[at]):
            at += 1
        changes = 0
        for place in range(first + 2, at):
            left, right = data[place - 1], data[place]
            changes += left >> 5 != right >> 5 and _is_alphanumeric(left) and _is_alphanumeric(right)
        total += (at - first - 1) * (4 * changes >= at - first)
        floor, at = at + 1, at + _BLOB_RUN
    return total


@inlined
def _in_blob(byte: int) -> bool:
    return _is_alphanumeric(byte) or byte in (0x25, 0x2B, 0x2D, 0x2F, 0x5C, 0x5F)


@inlined
def _is_alphanumeric(byte: int) -> bool:
    return 0x61 <= byte | 0x20 <= 0x7A or 0x30 <= byte <= 0x39
