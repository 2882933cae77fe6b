"""Running tasks on dask.distributed, a few at a time, so that memory does not grow with their number."""

import importlib.util
import logging
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from infocore.batch.task import Outcome, Task, perform
from infocore.errors import InputError
from infocore.work import checkpoint

if TYPE_CHECKING:
    from distributed import Client, Future, LocalCluster

_LOOPBACK = "127.0.0.1"
_LOCAL = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # dask's own value makes the allocator hand back, and ask again for, nearly every array.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}
# Ctrl+C reaches every process of the terminal. The workers leave it to the batch, which closes them.
_DEAF = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"
_QUEUED = 2  # tasks per thread: one that runs, and one that waits for it
_KEPT = "The finished sites are kept, and the same command does the rest."


def require_dask() -> None:
    if not all(map(importlib.util.find_spec, ("distributed", "locket", "cryptography"))):
        raise InputError("A batch needs dask. Install it with: pip install dask distributed cryptography")


@contextmanager
def connected(scheduler: str | None, workers: int) -> Iterator["Client"]:
    """A client of the `scheduler`, or else of a cluster of its own on this machine."""
    import dask
    from distributed import Client

    with ExitStack() as stack:
        # The client logs a traceback for a lost connection, of which the user is told in one line.
        log = logging.getLogger("distributed.client")
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
        if scheduler is None:
            stack.enter_context(dask.config.set(_LOCAL))
            client = Client(stack.enter_context(_local_cluster(workers)), set_as_default=False)
        else:
            try:
                client = Client(scheduler, set_as_default=False)
            except (OSError, ValueError, TypeError) as error:
                raise InputError(
                    f"No dask scheduler answers at {scheduler} ({error}). Check the address, such as "
                    "tcp://HOST:8786, or leave out --scheduler to use this machine."
                ) from None
        yield stack.enter_context(client)


def _local_cluster(workers: int) -> "LocalCluster":
    from distributed import LocalCluster

    try:
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host=_LOOPBACK,
            security=True,  # a scheduler runs any code that it is sent, and other users share the loopback
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},  # else it takes dask's usual port
            memory_limit=0,  # a worker near its limit would pause for good, having nothing to spill
            preload=[_DEAF],
            silence_logs=logging.CRITICAL,
        )
    except RuntimeError as error:
        raise InputError(
            f"The workers did not start ({error}). In a script, which they import, call run_batch under "
            '`if __name__ == "__main__":`. To do without them, set workers to 0.'
        ) from None


def outcomes(client: "Client", tasks: Iterable[Task], say: Callable[[str], None]) -> Iterator[tuple[Task, Outcome]]:
    """Each task with its outcome, as they finish."""
    suspects = []
    for task, outcome in _finished(client, iter(tasks), say):
        if outcome is None:
            suspects.append(task)
        else:
            yield task, outcome
    # dask also blames the tasks that only waited on a worker that died, so each gets a turn alone.
    for suspect in suspects:
        for task, outcome in _finished(client, iter([suspect]), say):
            yield task, outcome or Outcome(problem="Its worker died each time. Check its files, and the memory.")


def _finished(
    client: "Client", tasks: Iterator[Task], say: Callable[[str], None]
) -> Iterator[tuple[Task, Outcome | None]]:
    running: dict[Future, Task] = {}
    ended: SimpleQueue[Future] = SimpleQueue()
    had_workers = True
    while True:
        checkpoint()
        threads = _threads(client)
        if had_workers and not threads:
            say("The scheduler has no workers. Waiting for one.")
        had_workers = threads > 0
        for task in islice(tasks, max(_QUEUED * max(threads, 1) - len(running), 0)):
            future = client.submit(perform, task, key=f"site-{uuid.uuid4().hex}")
            running[future] = task
            future.add_done_callback(ended.put)
        if not running:
            return
        try:
            future = ended.get(timeout=1)
        except Empty:
            continue
        yield running.pop(future), _result(future)


def _threads(client: "Client") -> int:
    try:
        return sum(client.nthreads().values())
    except Exception:
        raise _lost() from None


def _result(future: "Future") -> Outcome | None:
    """None if the task's workers died."""
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return None
    except (CancelledError, OSError):
        raise _lost() from None
    except Exception as error:
        raise InputError(
            f"The cluster cannot run a site ({error}). Install the same infocore on the scheduler and the workers. "
            f"{_KEPT}"
        ) from None
    finally:
        future.release()


def _lost() -> InputError:
    return InputError(f"The connection to the scheduler was lost. {_KEPT}")
