import threading

import pytest

from infocore.errors import Cancelled, InputError
from infocore.work import Monitor, map_parallel, monitored


def test_results_keep_their_order_and_calls_may_nest():
    nested = map_parallel(lambda outer: map_parallel(lambda inner: outer * inner, range(20)), range(20))
    assert nested == [[outer * inner for inner in range(20)] for outer in range(20)]


def test_two_threads_really_work_at_once():
    meeting = threading.Barrier(2, timeout=30)
    with monitored(Monitor(threads=2)):
        assert sorted(map_parallel(lambda _: meeting.wait(), range(2))) == [0, 1]


def test_cancelling_stops_the_rest_and_progress_is_told():
    done, told = [], []
    monitor = Monitor(threads=1, on_progress=lambda *news: told.append(news))

    def work(item):
        done.append(item)
        if item == 1:
            monitor.cancelled.set()

    with monitored(monitor), pytest.raises(Cancelled):
        map_parallel(work, range(4), "Working")
    assert done == [0, 1]
    assert told == [("Working", 0), ("Working", 0.25)]


def test_the_first_failure_is_the_one_raised():
    with pytest.raises(ValueError, match="'first'"):
        map_parallel(int, ["1", "first", "second"])


def test_a_bad_thread_count_is_named(monkeypatch):
    monkeypatch.setenv("INFOCORE_THREADS", "many")
    with pytest.raises(InputError, match="INFOCORE_THREADS"):
        map_parallel(str, [1])
