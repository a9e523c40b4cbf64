import os
import pickle
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, islice

import pytest

from exactpoly.errors import InputError, LimitError, TimeLimitError
from exactpoly.running import NEVER, Deadline, stopping_on_interrupt
from exactpoly.workers import Workers, map_in_order
from tests.clusters import dying_once


def test_results_keep_their_order_and_only_a_few_items_are_read_ahead():
    items = count()
    with ThreadPoolExecutor(2) as executor:
        assert list(islice(map_in_order(str, items, executor), 50)) == list(map(str, range(50)))
    assert next(items) <= 50 + 4 * os.cpu_count()


def test_a_lost_process_loses_no_task(tmp_path):
    with Workers(2) as workers:
        task = partial(dying_once, tmp_path / "died", abs)
        assert list(map_in_order(task, range(0, -40, -1), workers)) == list(range(40))
        with pytest.raises(ValueError, match="invalid literal"):
            list(map_in_order(int, ["x"], workers))
    assert (tmp_path / "died").exists()


def test_a_task_that_always_kills_its_worker_is_given_up():
    with Workers(1) as workers, pytest.raises(LimitError, match="keep stopping"):
        list(map_in_order(os._exit, [1], workers))


def test_the_deadline_abandons_running_tasks():
    with Workers(1) as workers, pytest.raises(TimeLimitError):
        list(map_in_order(time.sleep, [3600], workers, Deadline(0.3)))


def test_a_deadline_travels_as_its_remaining_time():
    assert 0 < pickle.loads(pickle.dumps(Deadline(1000))).remaining <= 1000
    assert pickle.loads(pickle.dumps(Deadline(0))).expired
    assert not pickle.loads(pickle.dumps(NEVER)).expired


def test_ctrl_c_ends_deadlines_and_is_raised_afterwards():
    seen, previous = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), stopping_on_interrupt():
        deadline = Deadline()
        seen.append(deadline.expired)
        signal.raise_signal(signal.SIGINT)
        seen += [deadline.expired, NEVER.expired]
    signal.signal(signal.SIGINT, previous)
    assert seen == [False, True, False]


@pytest.mark.parametrize(
    "options", [{"jobs": -1}, {"jobs": 2, "scheduler": "unused"}, {"scheduler": ""}]
)
def test_bad_options(options):
    with pytest.raises(InputError):
        Workers(**options)
