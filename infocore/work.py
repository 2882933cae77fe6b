"""Long work: one shared thread pool, progress and cancelling.

Kernels are serial and release the GIL. `map_parallel` is the only place where threads are added.
"""

import contextvars
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from infocore.errors import Cancelled, InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_pool = ThreadPoolExecutor(max(CORES, 2), thread_name_prefix="infocore")


class Flag:
    """Once set, it stays set. It is a byte, so that a kernel can look at it too."""

    def __init__(self) -> None:
        self.byte = bytearray(1)

    def set(self) -> None:
        self.byte[0] = 1

    def is_set(self) -> bool:
        return bool(self.byte[0])


@dataclass(frozen=True, kw_only=True)
class Monitor:
    """Watches the work done inside `monitored`. Setting `cancelled` stops it at its next checkpoint."""

    on_progress: Callable[[str, float], None] | None = None
    cancelled: Flag = field(default_factory=Flag)
    threads: int | None = None


_monitor = contextvars.ContextVar[Monitor | None]("monitor", default=None)


@contextmanager
def monitored(monitor: Monitor) -> Iterator[Monitor]:
    token = _monitor.set(monitor)
    try:
        yield monitor
    finally:
        _monitor.reset(token)


def checkpoint(label: str | None = None, fraction: float = 0.0) -> None:
    """Stop here if the work was cancelled. With a `label`, also report how far that stage has come."""
    monitor = _monitor.get()
    if monitor is None:
        return
    if monitor.cancelled.is_set():
        raise Cancelled
    if label and monitor.on_progress:
        monitor.on_progress(label, fraction)


def cancel_byte() -> bytearray:
    """What a long kernel watches, to return early. A `checkpoint` must follow it."""
    return (_monitor.get() or Monitor()).cancelled.byte


def thread_count() -> int:
    """The monitor's number of threads, else INFOCORE_THREADS, else every core."""
    monitor = _monitor.get()
    if monitor and monitor.threads:
        return monitor.threads
    setting = os.environ.get("INFOCORE_THREADS") or str(CORES)
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"INFOCORE_THREADS is {setting!r}. Set it to a whole number of 1 or more.")
    return int(setting)


class _SerialAlgebra:
    """Holds BLAS to one thread while any work runs. Its own threads would fight ours and alter the last bits."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    @cached_property
    def _libraries(self) -> Any:
        import scipy.linalg  # noqa: F401  (loads its BLAS, so that it is found)
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._libraries.limit(limits=1)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_serial_algebra = _SerialAlgebra()


def map_parallel(function: Callable[[Item], Result], items: Iterable[Item], label: str | None = None) -> list[Result]:
    """`function` of each item, in order, with progress reported under `label`.

    The calling thread works too and the pool only joins in, so nested calls cannot deadlock and one
    browser tab's job never queues behind another's.
    """
    todo = list(items)
    queue = iter(range(len(todo)))
    results: dict[int, Result] = {}
    failures: dict[int, BaseException] = {}

    def drain() -> None:
        while not failures and (index := next(queue, None)) is not None:
            try:
                checkpoint(label, len(results) / len(todo))
                results[index] = function(todo[index])
            except BaseException as error:
                failures[index] = error

    extra = min(thread_count(), len(todo)) - 1
    with _serial_algebra:
        joined = [_pool.submit(contextvars.copy_context().run, drain) for _ in range(extra)]
        drain()
        for future in joined:
            if not future.cancel():
                future.result()
    if failures:
        raise failures[min(failures)]
    checkpoint(label, 1.0)
    return [results[index] for index in range(len(todo))]
