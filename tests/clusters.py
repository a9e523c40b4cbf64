"""A Dask cluster on loopback, and tasks that workers can import."""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def local_cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    ) as cluster:
        yield cluster


def dying_once(marker, function, *arguments):
    """The first worker to get here dies in the middle of its task."""
    try:
        Path(marker).touch(exist_ok=False)
    except FileExistsError:
        return function(*arguments)
    os._exit(1)
