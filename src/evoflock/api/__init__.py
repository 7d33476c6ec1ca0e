"""Evoflock's operations, under the same words as its commands.

Each is imported when it is first used, so a program pays only for what it calls.
"""

import importlib
from typing import Any

_MODULES = {
    "learning": ("learn", "score", "predict"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
