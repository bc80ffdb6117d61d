"""Normalising that does no harm: NFC and line ends. Not NFKC, which would turn `x²` into `x2`."""

import unicodedata

from corpus_assets.stage.shard import TURN_BREAK


def normalise(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.replace(TURN_BREAK, "\n"))
