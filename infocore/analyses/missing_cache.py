"""Fitted benchmarks, kept for as long as their study lives, so that a change of filter refits nothing."""

import hashlib
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from infocore.kernels import Floats
from infocore.study import Study
from infocore.work import checkpoint

Fit = TypeVar("Fit")

MOST_FITS = 200
MOST_STEPS = 10_000_000  # over all the fits of one study, at 16 to 32 bytes each


class _Fits:
    """The most recently used fits. Two threads that want the same one make it once."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._done: OrderedDict[Hashable, Any] = OrderedDict()
        self._running: set[Hashable] = set()
        self._changed = threading.Condition()

    def get(self, key: Hashable, make: Callable[[], Fit]) -> Fit:
        with self._changed:
            while key in self._running:
                self._changed.wait(0.05)
                checkpoint()
            if key in self._done:
                self._done.move_to_end(key)
                return self._done[key]
            self._running.add(key)
        try:
            fit = make()
            with self._changed:
                self._done[key] = fit
                while len(self._done) > self._capacity:
                    self._done.popitem(last=False)
            return fit
        finally:
            with self._changed:
                self._running.remove(key)
                self._changed.notify_all()


_fits: dict[int, _Fits] = {}
_lock = threading.Lock()


def cached(study: Study, inputs: list[Floats], options: Hashable, make: Callable[[], Fit]) -> Fit:
    """`make()`, unless it has been done for the same values of `inputs` and the same `options`."""
    digest = hashlib.sha256()
    for values in inputs:
        digest.update(np.ascontiguousarray(values).data)
    # The studies that `comparing` makes share their time axis, and with it their fits.
    owner = id(study.time)
    with _lock:
        if owner not in _fits:
            _fits[owner] = _Fits(min(max(MOST_STEPS // study.time.size, 4), MOST_FITS))
            weakref.finalize(study.time, _fits.pop, owner)
        fits = _fits[owner]
    return fits.get((digest.digest(), options), make)
