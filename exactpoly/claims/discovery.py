"""Finding claim files and importing them. The pytest plugin loads this, so it stays light."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from importlib.util import module_from_spec, spec_from_file_location
from itertools import chain
from pathlib import Path
from typing import Any

from exactpoly.claims.notes import REGISTER, Claim
from exactpoly.errors import InputError

_DECLARES = re.compile(rb"\b(proved|verified|false_as_printed|needs_hypothesis|not_checkable)\s*\(")
_IMPORTS = re.compile(rb"^\s*(import|from)\s+exactpoly\b", re.MULTILINE)

_borrowed: dict[Path, dict[str, Any]] = {}  # each folder's own modules, while it is not in use


def declares_claims(path: Path) -> bool:
    """Judged without running the file, so that scripts and other projects are left alone."""
    if path.suffix != ".py" or not _DECLARES.search(code := _read(path)):
        return False
    direct = bool(_IMPORTS.search(code))
    nearby = chain(path.parent.glob("*.py"), path.parent.parent.glob("*.py"))
    if not direct and not any(_IMPORTS.search(_read(other)) for other in nearby):
        return False
    try:
        calls = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]
    except (SyntaxError, ValueError):
        return True  # importing it will say what is wrong
    # Without the import, a method's name alone could be a coincidence.
    calls = [call for call in calls if direct or (len(call.args) > 1 or call.keywords)]
    names = (getattr(call.func, "attr", None) or getattr(call.func, "id", "") for call in calls)
    return any(_DECLARES.fullmatch(f"{name}(".encode()) for name in names)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def claim_files(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_file():
        yield path
        return
    for entry in sorted(path.iterdir(), key=lambda entry: entry.name):
        if entry.name.startswith(".") or (entry / "pyvenv.cfg").exists():
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from claim_files(entry)
        elif entry.suffix == ".py" and not os.access(entry, os.R_OK):
            raise InputError(f"{entry}: this file cannot be read, and may hold claims")
        elif declares_claims(entry):
            yield entry


def forget_modules() -> None:
    """Make the next run read edited helper modules afresh."""
    _borrowed.clear()
    invalidate_caches()


@contextmanager
def beside(file: Path) -> Iterator[None]:
    """Make the file's neighbours importable, and keep them apart from other folders' modules."""
    folder = file.resolve().parent
    top = _top_package(folder)
    own = _borrowed.setdefault(folder, {})
    names = {entry.stem for entry in folder.iterdir()} | ({top.name} if top else set())
    hidden = {name: sys.modules[name] for name in own if name in sys.modules}
    before, path, caching = set(sys.modules), list(sys.path), sys.dont_write_bytecode
    sys.modules.update(own)
    sys.path[:0] = [str(folder), *([str(top.parent)] if top else [])]
    sys.dont_write_bytecode = True  # cached bytecode can miss an edit made within a second
    try:
        yield
    finally:
        sys.path[:], sys.dont_write_bytecode = path, caching
        for name in set(sys.modules) - before:
            first = name.partition(".")[0]
            if name in own or (first in names and _lives_in(name, folder, top)):
                own[name] = sys.modules[name]
        for name in own:
            sys.modules.pop(name, None)
        sys.modules.update(hidden)


def _top_package(folder: Path) -> Path | None:
    top = None
    while (folder / "__init__.py").is_file() and folder != top:
        top, folder = folder, folder.parent
    return top


def _lives_in(name: str, folder: Path, top: Path | None) -> bool:
    first = name.partition(".")[0]
    module = sys.modules.get(first)
    places = getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""]
    return first != "exactpoly" and any(
        Path(place).parent == folder or Path(place) == top for place in places
    )


def load_claims(file: Path) -> list[Claim]:
    """The claims that a file declares, in its order."""
    resolved = file.resolve()
    with beside(file):
        try:
            module = _imported(resolved)
        except (Exception, SystemExit) as error:
            raise InputError(explain(error, file, str(file))) from error
    return list(getattr(module, REGISTER, ()))


def _imported(file: Path) -> Any:
    if top := _top_package(file.parent):
        parts = file.relative_to(top.parent).with_suffix("").parts
        if all("." not in part for part in parts):
            return import_module(".".join(parts))
    name = f"claims in {file.stem}".replace(".", "_")
    spec: Any = spec_from_file_location(name, file)
    if spec is None:
        raise InputError("claims are kept in .py files")
    sys.modules[name] = _borrowed[file.parent][name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def explain(error: BaseException, file: Path, name: str) -> str:
    """The error in one line, with the last line of `file` that it passed through."""
    line, trace = None, error.__traceback__
    while trace:
        if Path(trace.tb_frame.f_code.co_filename) == file.resolve():
            line = trace.tb_lineno
        trace = trace.tb_next
    place = f"{name}, line {line}" if line else name
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{place}: {kind}{error}".removesuffix(": ")
