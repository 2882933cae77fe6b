"""Background work for one browser tab: its progress, and cancelling it."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from infocore.errors import Cancelled, InputError
from infocore.work import Monitor, monitored

Result = TypeVar("Result")
Deliver = Callable[[Callable[[], None]], Any]

STOPPED = "It was stopped; change a setting to start again."
_REPORT_SECONDS = 0.25

_log = logging.getLogger(__name__)


def as_input_error(error: Exception) -> InputError:
    """What the user is told of an error. The details of a fault of ours go to the server's log."""
    if isinstance(error, InputError):
        return error
    _log.error("Background work failed", exc_info=error)
    return InputError(f"infocore failed here ({type(error).__name__}). The server's log has the details.")


class Jobs:
    """Runs one job under each name. A new job cancels the one that it replaces.

    `deliver` runs a function on the tab's own thread, which is where every callback is called.
    `on_progress` gets the stage and the fraction done of the oldest job, or None when all have ended.
    """

    def __init__(self, deliver: Deliver, on_progress: Callable[[tuple[str, float] | None], None]) -> None:
        self._deliver = deliver
        self._on_progress = on_progress
        self._running: dict[str, Monitor] = {}
        self._failed: dict[str, Callable[[InputError], None]] = {}
        self._stages: dict[str, tuple[str, float]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def start(
        self,
        name: str,
        work: Callable[[], Result],
        done: Callable[[Result], None],
        failed: Callable[[InputError], None],
        stage: str | None = None,
    ) -> None:
        """Start `work`. With a `stage`, progress shows at once; without, only if the work is slow."""
        self.cancel(name)
        reported = time.monotonic()

        def report(label: str, fraction: float) -> None:
            nonlocal reported
            if time.monotonic() - reported > _REPORT_SECONDS:
                reported = time.monotonic()
                send(lambda: self._show(name, (label, fraction)))

        def send(callback: Callable[[], None]) -> None:
            if not monitor.cancelled.is_set():
                self._deliver(lambda: None if monitor.cancelled.is_set() else callback())

        def finish(callback: Callable[[Any], None], outcome: object) -> None:
            del self._running[name], self._failed[name]
            try:
                callback(outcome)
            finally:
                if name not in self._running:
                    self._show(name, None)

        def run() -> None:
            try:
                with monitored(monitor):
                    result = work()
                send(lambda: finish(done, result))
            except Cancelled:
                pass
            except Exception as error:
                told = as_input_error(error)
                send(lambda: finish(failed, told))

        monitor = self._running[name] = Monitor(on_progress=report)
        self._failed[name] = failed
        if stage:
            self._show(name, (stage, 0.0))
        threading.Thread(target=run, name=f"infocore-{name}", daemon=True).start()

    def cancel(self, *names: str) -> bool:
        """Whether any of these jobs was still running."""
        running = [name for name in names if name in self._running]
        for name in running:
            self._running.pop(name).cancelled.set()
            del self._failed[name]
            self._show(name, None)
        return bool(running)

    def stop(self) -> None:
        """Cancel every job, and tell each that it failed for that reason."""
        waiting = list(self._failed.values())
        self.cancel(*self._running)
        for failed in waiting:
            failed(InputError(STOPPED))

    def close(self) -> None:
        """Stop everything, and tell nobody: the tab has gone."""
        for monitor in self._running.values():
            monitor.cancelled.set()
        self._running.clear()
        self._failed.clear()

    def _show(self, name: str, stage: tuple[str, float] | None) -> None:
        if stage:
            self._stages[name] = stage
        else:
            self._stages.pop(name, None)
        self._on_progress(next(iter(self._stages.values()), None))
