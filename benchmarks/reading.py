"""Time and memory to read a large CSV file, against a bare pandas.read_csv.

python -m benchmarks.reading [--megabytes 100] [--write]
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import infocore.io.text  # noqa: F401 (loaded here, so that neither reader is timed on its imports)
from benchmarks.tables import markdown, publish
from infocore import read_run

# Each kind of file: its number of variables, and how it is saved.
KINDS = {
    "ISO dates, 10 variables": (10, {}),
    "ISO dates, 2 variables": (2, {}),
    "ISO dates, 200 variables": (200, {}),
    "YYYYMMDDHHMM, 10 variables": (10, {"date_format": "%Y%m%d%H%M"}),
    "Day first, decimal commas, 10 variables": (
        10,
        {"date_format": "%d.%m.%Y %H:%M", "sep": ";", "decimal": ","},
    ),
}


def write(path: Path, megabytes: float, variables: int, how: dict[str, str]) -> None:
    steps = int(megabytes * 1e6 / (18 + 7.4 * variables))
    rng = np.random.default_rng(0)
    values = rng.gamma(2, 5, (steps, variables)).round(4)
    values[rng.random(values.shape) < 0.01] = -9999
    index = pd.date_range("1950-01-01", periods=steps, freq="15min", name="time")
    pd.DataFrame(values, index).add_prefix("v").to_csv(path, **how)


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(path: Path, how: dict[str, str], ours: bool) -> tuple[float, int]:
    """The seconds taken, and the bytes by which the process's peak memory grew."""
    before, start = peak_bytes(), time.perf_counter()
    if ours:
        read_run(path)
    else:
        pd.read_csv(path, sep=how.get("sep", ","), decimal=how.get("decimal", "."))
    return time.perf_counter() - start, peak_bytes() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--write", action="store_true", help="put the table in docs/performance.md")
    options, rows = parser.parse_args(), []
    # Every task gets a new process, since a peak of memory cannot be reset.
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        path = Path(folder, "run.csv")
        for kind, (variables, how) in KINDS.items():
            pool.apply(write, (path, options.megabytes, variables, how))
            (bare, _), (seconds, memory) = (
                min(pool.apply(measure, (path, how, ours)) for _ in range(options.repeats)) for ours in (False, True)
            )
            size = path.stat().st_size
            ratios = f"{seconds / bare:.1f}x", f"{memory / size:.1f}x"
            rows.append((kind, f"{size / 1e6:.0f}", f"{bare:.2f}", f"{seconds:.2f}", *ratios))
    print(table := markdown(("File", "MB", "pandas.read_csv (s)", "read_run (s)", "Ratio", "Memory over size"), rows))
    if options.write:
        publish("performance.md", "reading", table)


if __name__ == "__main__":
    main()
