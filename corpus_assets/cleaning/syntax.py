"""Whether source code parses. Whatever cannot be told is unknown, and unknown is never a drop."""

import functools
import importlib
import json
import re
import symtable
import textwrap
import warnings
from typing import Any

import pyarrow as pa

_LARGEST = 1 << 20
# By extension or name. A second grammar reads a dialect that is saved under the same extension.
_GRAMMARS = {
    name: grammars
    for names, grammars in (
        ("py pyi python python3", ("python",)),
        ("js mjs cjs jsx javascript node", ("javascript", "tsx")),
        ("ts mts cts typescript", ("typescript", "tsx")),
        ("tsx", ("tsx",)),
        ("go golang", ("go",)),
        ("java", ("java",)),
        ("rs rust", ("rust",)),
        ("c", ("c", "cpp")),
        ("h cc cpp cxx hpp hh c++", ("cpp", "c")),
    )
    for name in names.split()
}
_LANGUAGE_FIELDS = ("language", "lang", "programming_language", "ext")
_PATH_FIELDS = ("path", "file_path", "filepath", "file_name", "filename", "max_stars_repo_path")


def syntax_errors(documents: pa.Table) -> pa.Array:
    rows = zip(*(documents[name].to_pylist() for name in ("text", "meta", "source_file")), strict=True)
    return pa.array([has_errors(text, _grammars(text, meta, file)) for text, meta, file in rows], pa.bool_()).cast(
        "int8"
    )


def _grammars(text: str, meta: str | None, file: str) -> tuple[str, ...]:
    """The record's path says most; a file with another extension, such as a template, is not the named language."""
    fields = json.loads(meta or "{}")
    path = next((fields[name] for name in _PATH_FIELDS if isinstance(fields.get(name), str)), "")
    if found := re.search(r"\.(\w+)$", path):
        return _GRAMMARS.get(found[1].lower(), ())
    shebang = re.match(r"#![^\n]{0,60}?\b(python|node)", text)
    names = [*(fields.get(name) for name in _LANGUAGE_FIELDS), file.rpartition(".")[2], shebang and shebang[1]]
    return next((_GRAMMARS[n.lower()] for n in names if isinstance(n, str) and n.lower() in _GRAMMARS), ())


def has_errors(text: str, grammars: tuple[str, ...]) -> bool | None:
    if not grammars or len(text) > _LARGEST:
        return None
    if grammars == ("python",):
        # tree-sitter accepts bad indentation, and Python itself knows only the syntax of its own version.
        try:
            with warnings.catch_warnings(action="ignore"):
                # The same parser as `ast.parse`, without the cost of making Python objects of the tree.
                symtable.symtable(textwrap.dedent(text) if text[:1] in " \t" else text, "", "exec")
            return False
        except TabError:  # Python 2 allowed the mixture
            pass
        except IndentationError:
            return True
        except (SyntaxError, ValueError):
            pass
        except (RecursionError, MemoryError):
            return None
    content = text.encode()
    if not all(_parser(name).parse(content).root_node.has_error for name in grammars):
        return False
    # Macros and Flow's types can make any tokens valid, but leave the braces in pairs unless some are conditional.
    if "c" in grammars or "@flow" in text[:2000]:
        bare = re.sub(r"//[^\n]*|/\*.*?(?:\*/|\Z)|\"(?:\\.|[^\"\\\n])*\"?|'(?:\\.|[^'\\\n])'", "", text, flags=re.S)
        unpaired = bare.count("{") != bare.count("}")
        return True if unpaired and not re.search(r"#[ \t]*(?:el|define[^\n]{0,200}[{}\\])", bare) else None
    return True


@functools.cache
def _parser(name: str) -> Any:
    import tree_sitter

    dialect = name in ("typescript", "tsx")
    module = importlib.import_module(f"tree_sitter_{'typescript' if dialect else name}")
    return tree_sitter.Parser(tree_sitter.Language(getattr(module, f"language_{name}" if dialect else "language")()))
