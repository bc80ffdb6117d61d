"""Models read a few evenly spaced windows of a long document, so that their cost does not grow with its length."""

from corpus_assets.text.buffers import Bytes, inlined

WINDOWS = 4


@inlined
def window(data: Bytes, start: int, end: int, place: int, size: int) -> tuple[int, int]:
    """One of the windows that together cover at most `size` bytes. A text within that size is all in the first."""
    if end - start <= size:
        return (start, end) if place == 0 else (end, end)
    first = start + (end - start - size) * (2 * place + 1) // (2 * WINDOWS) + place * (size // WINDOWS)
    last = first + size // WINDOWS
    while first < end and data[first] & 0xC0 == 0x80:
        first += 1
    while last < end and data[last] & 0xC0 == 0x80:
        last += 1
    return first, last
