"""Real schedulers and workers of our own on loopback, and what happens when they or the batch are killed."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import dask
import psutil
import pytest
from distributed import Client, KilledWorker, LocalCluster

from infocore.batch import cluster
from infocore.batch.folder import whole_record
from infocore.batch.run import run_batch
from infocore.batch.task import Outcome, Task
from infocore.errors import InputError
from infocore.work import Monitor, monitored
from tests.batch.sites import GAINS, stacked, tables, write_stacked, write_study, written

pytestmark = pytest.mark.usefixtures("no_report")
SITES = 10
BIN = Path(sys.executable).parent
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    """A study of many sites, and the tables of a run in this process."""
    folder = tmp_path_factory.mktemp("serial")
    study = write_stacked(folder / "in", stacked({f"s{place}": list(GAINS)[place % 3] for place in range(SITES)}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("infocore.batch.run.write_report", lambda *_: None)
        run_batch(study, folder / "out", workers=0)
    assert len(tables(folder / "out")) == 3 * SITES
    return study, tables(folder / "out")


@contextmanager
def process(*arguments):
    with subprocess.Popen(list(map(str, arguments))) as started:
        try:
            yield started
        finally:
            started.kill()


def until(condition):
    for _ in range(6000):
        with suppress(OSError, ValueError):
            if value := condition():
                return value
        time.sleep(0.02)
    raise AssertionError("It never came to the expected state.")


def test_a_worker_that_is_ended_in_mid_run_costs_no_site(serial, tmp_path):
    study, expected = serial
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        stack.enter_context(process(BIN / "dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file))
        address = until(lambda: json.loads(file.read_text())["address"])
        options = [*LOOPBACK, "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path]
        workers = [stack.enter_context(process(BIN / "dask", "worker", address, *options)) for _ in range(2)]
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        processes = {worker: next(w for w in workers if w.pid == pid) for worker, pid in client.run(os.getpid).items()}
        ended, held = [], []

        def end_a_busy_worker(stage, fraction):
            if stage.endswith(" sites") and 0 < fraction < 1:
                held.append(client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
                if not ended and (busy := [worker for worker, tasks in client.processing().items() if tasks]):
                    processes[busy[0]].kill()
                    ended.append(fraction)

        with monitored(Monitor(on_progress=end_a_busy_worker)):
            batch = run_batch(study, tmp_path / "out", scheduler=address)
        assert ended
        assert len(client.nthreads()) == 1
    assert max(held) < SITES - 2  # the cluster holds a few sites at a time, and never all
    assert batch.failed == {}
    assert tables(tmp_path / "out") == expected


def test_a_batch_that_is_killed_and_started_again_loses_nothing_and_repeats_nothing(serial, tmp_path):
    (study, expected), out = serial, tmp_path / "out"
    with process(BIN / "infocore", "batch", study, "--out", out, "--workers", 1) as batch:
        until(lambda: written(out) or batch.poll() is not None)
        main = psutil.Process(batch.pid)
        main.suspend()
        children = main.children(recursive=True)
        sockets = [own for each in (main, *children) for own in each.net_connections() if own.status == "LISTEN"]
    assert {own.laddr.ip for own in sockets} == {"127.0.0.1"}
    assert 8787 not in {own.laddr.port for own in sockets}

    def is_gone(child):
        with suppress(psutil.NoSuchProcess):
            return child.status() == psutil.STATUS_ZOMBIE
        return True

    until(lambda: all(map(is_gone, children)))
    finished = written(out)
    assert 0 < len(finished) < SITES
    assert all(whole_record(folder) for folder in out.glob("s?"))

    again = run_batch(study, out, workers=2)
    assert sorted([*again.analysed, *finished]) == sorted(again.sites["site"])
    assert finished.items() <= written(out).items()
    assert tables(out) == expected
    assert not list(out.glob(".writing*"))


def test_a_site_that_kills_its_workers_takes_no_other_with_it(monkeypatch):
    tries = []

    def perform(task):
        """As dask does, it also blames a site that waited behind the deadly one."""
        tries.append(task.folder)
        time.sleep(0.1)
        if task.folder == "deadly" or (task.folder == "behind" and tries.count("behind") == 1):
            raise KilledWorker(task.folder, SimpleNamespace(address="here"), 3)
        return Outcome(fingerprint="done")

    # Through the module, so that the worker in this process shares `tries`.
    monkeypatch.setattr(cluster, "_performed", perform, raising=False)
    monkeypatch.setattr(cluster, "perform", lambda task: sys.modules["infocore.batch.cluster"]._performed(task))
    tasks = [Task(folder=name, recipe=None, report=False, known="") for name in ("deadly", "behind", "other")]
    quiet = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=1,
            processes=False,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=quiet,
        ) as own,
        Client(own, set_as_default=False) as client,
    ):
        monkeypatch.setattr(client, "nthreads", asked := Mock(wraps=client.nthreads))
        problems = {task.folder: outcome.problem for task, outcome in cluster.outcomes(client, tasks, print)}
        assert problems.pop("deadly").startswith("Its worker died")
        assert problems == {"behind": "", "other": ""}
        assert asked.call_count < 30  # a batch that spins while it waits takes a core from its workers
        monkeypatch.undo()
        other_version = Task(folder="a", recipe=None, report=False, known="", version="0")
        with pytest.raises(InputError, match="Install the same infocore"):
            list(cluster.outcomes(client, [other_version], print))


def test_a_scheduler_that_does_not_answer(tmp_path):
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No dask scheduler answers"):
            run_batch(write_study(tmp_path / "a"), tmp_path / "out", scheduler=f"127.0.0.1:{silent.getsockname()[1]}")
