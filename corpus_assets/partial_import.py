"""Imports a few modules of a package whose `__init__` is slow because it loads all the others."""

import importlib
import importlib.util
import sys
from types import ModuleType


def import_parts(name: str, **parts: str) -> ModuleType:
    """A stand-in for the package that has these names, each from the given module.

    The stand-in is withdrawn from `sys.modules` afterwards, so whoever imports the package later gets all of it.
    """
    spec = importlib.util.find_spec(name)
    if name in sys.modules or spec is None:
        return importlib.import_module(name)
    package = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        for part, module in parts.items():
            setattr(package, part, getattr(importlib.import_module(f"{name}.{module}"), part))
        return package
    except ImportError:  # a version that is laid out differently
        pass
    finally:
        for loaded in [loaded for loaded in sys.modules if loaded.partition(".")[0] == name]:
            del sys.modules[loaded]
    return importlib.import_module(name)
