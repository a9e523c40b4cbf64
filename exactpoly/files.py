"""Reading text with its origin attached, and writing files whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TextIO

from exactpoly.errors import InputError

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Source:
    """Text, and the name by which error messages refer to it."""

    name: str
    text: str

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """The UTF-8 file at `path`, or standard input for ``-``."""
        with cls.streaming(path) as (source, file):
            return cls(source.name, file.read())

    @classmethod
    @contextmanager
    def streaming(cls, path: PathLike) -> Iterator[tuple[Self, TextIO]]:
        """As `read`, for text too long to hold: an empty Source for messages, and the open file."""
        piped = path == "-"
        source = cls("standard input" if piped else os.fspath(path), "")
        try:
            target = sys.stdin.fileno() if piped else path
            with open(target, encoding="utf-8-sig", closefd=not piped) as file:
                yield source, file
        except UnicodeDecodeError:
            raise source.error("this is not UTF-8 text; save it as UTF-8") from None
        except OSError as error:
            raise source.error(str(error.strerror)) from None

    def error(self, message: str, line: int | None = None) -> InputError:
        place = self.name if line is None else f"{self.name}, line {line}"
        return InputError(f"{place}: {message}")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    scratch = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or pipe cannot be replaced
            yield Path(path)
            return
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: PathLike, chunks: Iterable[str]) -> None:
    with replacing(path) as scratch, open(scratch, "w", encoding="utf-8", newline="\n") as file:
        file.writelines(chunks)
