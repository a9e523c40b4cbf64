"""The entry point: finds the command, runs it, and turns failures into exit statuses."""

import os
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from exactpoly.cli import commands
from exactpoly.errors import ExactpolyError, LimitError

BAD_INPUT, LIMIT_REACHED, INTERRUPTED, PIPE_CLOSED = 2, 3, 130, 141


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Our dense matrices are small: BLAS threads cost more to start and wake than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.stderr.isatty():
        from exactpoly.cli import progress

        progress.install()
    try:
        _application(arguments)(arguments, prog_name="exactpoly")
    except KeyboardInterrupt:  # while the command was still being imported
        sys.exit(INTERRUPTED)
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # typer's status 1 would mean "rejected"
            sys.exit(PIPE_CLOSED)
        raise
    except LimitError as error:
        _fail(str(error), LIMIT_REACHED)
    except MemoryError:
        _fail("out of memory", LIMIT_REACHED)
    except ExactpolyError as error:
        _fail(str(error), BAD_INPUT)
    except OSError as error:
        if error.filename is None:  # standard output failed, and would fail again at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        _fail(f"{error.filename or 'standard output'}: {error.strerror}", BAD_INPUT)


def _application(arguments: list[str]) -> typer.Typer:
    application = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
    )
    application.callback()(_overview)
    names = [module.name.replace("_", "-") for module in iter_modules(commands.__path__)]
    # Loading only the command that was asked for keeps start-up short.
    for name in [name for name in arguments[:1] if name in names] or names:
        module = name.replace("-", "_")
        command = getattr(import_module(f"{commands.__name__}.{module}"), module)
        # A vector such as -1,2,3 is an argument, not an option.
        application.command(context_settings={"ignore_unknown_options": True})(command)
    return application


def _overview() -> None:
    """Exact, certified LP inference and belief propagation on factor graphs."""


def _fail(message: str, status: int) -> None:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(status)
