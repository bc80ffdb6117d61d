"""How a text goes back and forth between Chinese and English: by paragraph, as parallel text does, or within one."""

import numpy as np

from corpus_assets.text.buffers import Bytes, lean
from corpus_assets.text.characters import HAN, LETTER, NEWLINE, class_of, decode

_CHINESE, _ENGLISH = 1, 2


@lean
def alternation(data: Bytes, at: int, end: int) -> tuple[int, int, int, int]:
    """Counts the Chinese sentences, the English ones, the switches, and the switches in lines with more than one.

    An English sentence has three words, an end mark and no Han, so terms and code within Chinese text are not one.
    """
    chinese = english = switches = mixed = in_line = han = words = last = 0
    inside = opening = False
    while at < end:
        code, at = decode(data, at)
        kind = class_of(code)
        han += kind == HAN
        words += kind == LETTER and not inside
        inside = kind == LETTER
        stop = code == 0x2E or code == 0x21 or code == 0x3F
        ended = code == 0x3002 or code == 0xFF01 or code == 0xFF1F or code == 0xFF0E
        ended = ended or (stop and (at == end or data[at] <= 0x22 or data[at] >= np.uint8(0x80)))
        if ended or kind == NEWLINE or at == end:
            language = _CHINESE if han >= 4 else _ENGLISH if ended and han == 0 and words >= 3 else 0
            if language:
                chinese += language == _CHINESE
                english += language == _ENGLISH
                switches += last != 0 and language != last
                in_line += opening and language != last
                last, opening = language, True
            han = words = 0
        if kind == NEWLINE or at == end:
            mixed += in_line if in_line > 1 else 0
            in_line, opening = 0, False
    return chinese, english, switches, mixed
