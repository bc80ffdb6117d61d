"""The language codes that documents get, so that a mistyped one is an error and not an empty domain."""

import re

from corpus_assets.errors import nearest

CODE = "code"
UNKNOWN = "und"

# The labels of py3langid's model, less those that count as Chinese or as no language.
_LABELS = """
    ace af am an ar ary arz as az ba bcl be bg bn br bs ca crh cs cy da de dz el en eo es et eu ext fa fi fo fr fuv fy
    ga gcf gcr gd gl gom grc gu gug guw ha hbo he hi hr ht hu hy id ig is it ja jv ka kab kik kk km kn ko ku ky la lb
    lg lij ln lo lt ltg lv mg mk ml mn mr ms mt my ne nl nn no nso oc om or pa pcm pl ps pt qu ro ru rw sa sdh se si
    sk sl sn so sq sr st sv sw ta te tg th tk tl tr tt ug uk ur uz uzs vec vi vo wa xh yo zh zu
"""
LANGUAGES = frozenset([*_LABELS.split(), CODE, UNKNOWN])
_NAMES = {"cn": "zh", "chinese": "zh", "中文": "zh", "english": "en", "英文": "en", "jp": "ja", "nb": "no"}


def language_code(name: str) -> str:
    """`zh` for `zh`, `ZH`, `zh-CN` or `Chinese`."""
    code = re.split(r"[-_]", name.strip().lower())[0]
    code = _NAMES.get(code, code)
    if code not in LANGUAGES:
        raise ValueError(f"`{name}` is not a language code such as `zh` or `en`. {nearest(code, LANGUAGES)}")
    return code
