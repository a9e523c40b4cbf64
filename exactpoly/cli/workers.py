"""The options of commands that work in batches."""

from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

from typer import Option

from exactpoly.workers import Workers

Jobs = Annotated[
    int | None, Option(metavar="N", help="Work in N local processes; 0 means one per core.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster with this scheduler.")
]


def workers(jobs: int | None, scheduler: str | None) -> AbstractContextManager[Workers | None]:
    """The executor that the options ask for; None for work in this process."""
    if jobs in (None, 1) and scheduler is None:
        return nullcontext()
    return Workers(jobs, scheduler=scheduler)
