"""The independent checker. It uses only the standard library, and never searches.

A copy of this folder runs alone: ``python -I -S check CERTIFICATE``.
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from . import kinds
from .grammar import Rejected, Unreadable, load, record

__all__ = ["Rejected", "Unreadable", "read", "verify"]

VERSION = 1
_MODULES = {found.name.replace("_", "-"): found.name for found in iter_modules(kinds.__path__)}


def read(text: str) -> dict[str, Any]:
    """Parse a certificate, or raise Unreadable."""
    document = load(text)
    if not isinstance(document, dict) or document.get("format") != "exactpoly-certificate":
        raise Unreadable("this is not an exactpoly certificate")
    if type(document.get("version")) is not int or document["version"] != VERSION:
        raise Unreadable(f"this checker reads format version {VERSION} only")
    return document


def verify(document: dict[str, Any]) -> str:
    """Return the claim that a parsed certificate proves, in words, or raise Rejected."""
    *_, kind, model, claim, evidence = record(
        document, "format", "version", "kind", "model", "claim", "evidence"
    )
    if not isinstance(kind, str) or kind not in _MODULES:
        raise Rejected(f"the kind must be one of {', '.join(_MODULES)}")
    module = import_module(f"{kinds.__name__}.{_MODULES[kind]}")
    return str(module.verify(model, claim, evidence))
