"""Our estimators beside their peers, on one core and in one run: `python -m benchmarks.speed`.

Each time is the best of several calls on the same arrays. A peer whose value differs from ours stops the run.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import click
import ennemi
import npeet_plus
import numpy as np
import pyinform
from threadpoolctl import threadpool_limits
from tigramite.independence_tests.cmiknn import CMIknn
from tigramite.independence_tests.cmisymb import CMIsymb

import infocore as ic
from benchmarks import tables
from benchmarks.scorecard import series, systems
from infocore.kernels import Floats, Ints
from infocore.work import Monitor, monitored

KINDS = ("Gaussian", "skewed, with ties", "river")
SURROGATES = 999
Row = tuple[str, ...]
Calls = dict[str, Callable[[], Any]]


def inputs(kind: str, size: int, count: int) -> Floats:
    """`count` series, each driven by the one before.

    The river's are the Leaf River's rain, flow and potential evaporation and HyMod's stores. Past its 3,717
    days, the record is repeated with a little noise, so that no repeat is an exact copy.
    """
    rng = np.random.default_rng(size)
    if kind == "river":
        record = systems.leaf_river()
        model = systems.hymod_run(systems.HYMOD, record, systems.plausible_parameters(rng), warm_up=0)
        real = [record["precipitation"], record["streamflow"], *(model[name] for name in list(model)[1:])]
        tiled = np.array(
            [np.resize(np.roll(real[index % len(real)], index // len(real)), size) for index in range(count)]
        )
        return tiled * np.exp(0.05 * rng.standard_normal(tiled.shape) * (np.arange(size) >= len(record)))
    rows = [series.red(rng, size, 0.5)]
    while len(rows) < count:
        rows.append(0.5 * np.roll(rows[-1], 1) + series.red(rng, size, 0.5))
    return np.array(rows) if kind == "Gaussian" else (np.maximum(rows, 0) ** 2).round(2)


def best(call: Callable[[], Any]) -> tuple[float, Any]:
    """The shortest time of at least three calls (one, past two seconds), and the value."""
    times: list[float] = []
    while sum(times) < 0.3 or (len(times) < 3 and min(times) < 2):
        start = time.perf_counter()
        value = call()
        times.append(time.perf_counter() - start)
    return min(times), value


def race(work: str, kind: str, size: int, ours: Callable[[], Any], peers: Calls, target: int) -> Row:
    ours()
    own = best(ours)[0]
    times = {name: best(call)[0] for name, call in peers.items()}
    others = ", ".join(f"{name} {shown(seconds)}" for name, seconds in sorted(times.items(), key=lambda item: item[1]))
    return work, kind, f"{size:,}", shown(own), others, f"{min(times.values()) / own:.1f}x", f"{target}x"


def shown(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 0.9995 else ("ms", 1e3) if seconds >= 0.9995e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def agree(ours: float, theirs: float, tolerance: float, peer: str) -> None:
    if not abs(ours - theirs) <= tolerance:
        raise SystemExit(f"{peer} gives {theirs}, and we give {ours}.")


def coded(values: Floats, bins: int) -> Ints:
    """As pyinform takes symbols without a copy."""
    return np.array([ic.Binned(bins=bins).prepare(row) for row in values], np.int32)


def discrete(sizes: tuple[int, ...]) -> Iterator[Row]:
    for kind in KINDS:
        for size in (*sizes, 10 * sizes[-1]):
            x, y = coded(inputs(kind, size, 2), 6)
            ours = partial(ic.transfer_entropy, x, y, estimator=ic.Discrete())
            table = np.array([x[:-1], y[1:], y[:-1]])
            peers: Calls = {
                "pyinform": partial(pyinform.transfer_entropy, x, y, k=1),
                "tigramite": partial(CMIsymb(n_symbs=6).get_dependence_measure, table, np.arange(3)),
            }
            agree(ours(), peers["pyinform"]() * np.log(2), 1e-12, "pyinform")
            agree(ours(), peers["tigramite"](), 1e-9, "tigramite")
            yield race("One discrete transfer entropy", kind, size, ours, peers, 3)


def _network(kind: str, size: int, count: int = 10, **settings: Any) -> Callable[[], Any]:
    run = series.as_run({f"v{index}": row for index, row in enumerate(inputs(kind, size, count))})
    return partial(ic.process_network, run, ic.NetworkSettings(**settings))


def network(sizes: tuple[int, ...]) -> Iterator[Row]:
    """Ours is the whole analysis from raw values. pyinform only makes as many estimates, on ready symbols.

    Its 999 surrogates per link are timed as 9, times 111.
    """
    for kind in KINDS:
        for size in sizes:
            ours = _network(kind, size, lags=[1], surrogates=SURROGATES, early_stopping=False)
            made = round(1 / ours().attrs["smallest_p"])
            codes = coded(inputs(kind, size, 10), ic.Binned().sized(size - 1, 3).bins or 0)
            shifted = [[np.roll(row, shift) for shift in range(0, size, size // 10)] for row in codes]
            pairs = [(x, y) for source, xs in enumerate(shifted) for y in np.delete(codes, source, 0) for x in xs]
            peer = best(lambda pairs=pairs: [pyinform.transfer_entropy(x, y, k=1) for x, y in pairs])[0] * made / 10
            own = best(ours)[0]
            yield (
                "Binned network",
                kind,
                f"{size:,}",
                shown(own),
                f"pyinform {shown(peer)}",
                f"{peer / own:.0f}x",
                "15x",
            )


def _ksg_calls(values: Floats) -> tuple[Callable[[], float], Calls]:
    x, y, *rest = values
    given = np.column_stack(rest) if rest else None
    past = values[1:, :-1].T
    table, roles = np.vstack([x[:-1], y[1:], past.T]), np.minimum(np.arange(len(values) + 1), 2)
    tigramite = CMIknn(knn=4, transform="none", workers=1)
    return partial(ic.transfer_entropy, x, y, estimator=ic.KSG(k=4), given=given), {
        "npeet-plus": partial(npeet_plus.mi, x[:-1], y[1:], past, k=4, base=np.e),
        "ennemi": lambda: ennemi.estimate_mi(
            y, x, 1, k=4, cond=values[1:].T, cond_lag=1, preprocess=False, max_threads=1
        ).item(),
        "tigramite": lambda: tigramite.get_dependence_measure(table.copy(), roles),
    }


def ksg(sizes: tuple[int, ...]) -> Iterator[Row]:
    """Peers do not all part ties, so everyone gets arrays that are standardised and free of them."""
    cases = [("One KSG transfer entropy", 2, size, 10) for size in sizes]
    for kind in KINDS:
        for work, count, size, target in (*cases, ("KSG, three conditions", 4, sizes[1], 5)):
            values = inputs(kind, size, count)
            values += 1e-4 * values.std(axis=1, keepdims=True) * np.random.default_rng(0).standard_normal(values.shape)
            values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
            ours, peers = _ksg_calls(values)
            # npeet-plus and tigramite add noise of their own.
            for name, tolerance in (("ennemi", 1e-6), ("npeet-plus", 5e-3), ("tigramite", 5e-3)):
                if size <= sizes[1] or name == "ennemi":
                    agree(ours(), peers[name](), tolerance, name)
            yield race(work, kind, size, ours, peers, target)


def scaling(sizes: tuple[int, ...]) -> Iterator[Row]:
    steps = (*sizes, 10 * sizes[-1])
    for kind in KINDS:
        for work, estimator, target in (("binned", ic.Binned(), 12), ("KSG", ic.KSG(), 16)):
            times = [
                best(partial(ic.transfer_entropy, *inputs(kind, size, 2), estimator=estimator))[0] for size in steps
            ]
            yield _growth(f"one {work} transfer entropy, {kind}", times, target)
    times = [best(_network("Gaussian", size, early_stopping=False, surrogates=199))[0] for size in steps]
    yield _growth("a binned network", times, 12)
    for size, estimator in ((sizes[1], "binned"), (sizes[2], "binned"), (sizes[0], "ksg")):
        call = _network(
            "Gaussian",
            size,
            estimator=estimator,
            early_stopping=estimator == "ksg",
            surrogates=199 if estimator == "ksg" else SURROGATES,
        )
        call()
        with monitored(Monitor(threads=2)):
            two = best(call)[0]
        one = best(call)[0]
        yield (
            f"Two cores against one: a {estimator} network of {size:,} steps",
            f"{one / two:.2f}x ({shown(two)})",
            "1.8x",
        )
    script = f"from benchmarks.speed import _memory; _memory({sizes[-1]})"
    report = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    yield f"30 variables × {sizes[-1]:,} steps, default settings: peak memory", report.strip(), "1 GB"


def _growth(work: str, times: list[float], target: int) -> Row:
    return (
        f"Ten times the steps: {work}",
        ", ".join(f"{ratio:.1f}x" for ratio in np.divide(times[1:], times[:-1])),
        f"{target}x",
    )


def _memory(size: int) -> None:
    seconds = best(_network("Gaussian", size, 30))[0]
    with open("/proc/self/status") as status:  # noqa: PTH123
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    print(f"{peak / 1024:.0f} MB, in {shown(seconds)}")


RACES = {section.__name__: section for section in (discrete, network, ksg)}


@click.command(help=__doc__)
@click.argument("sections", nargs=-1, type=click.Choice([*RACES, "scaling"]))
@click.option("--write", is_flag=True, help="Put the tables in docs/performance.md.")
def main(sections: tuple[str, ...], write: bool) -> None:
    headers = dict.fromkeys(RACES, ("Work", "Input", "Steps", "infocore", "Peers", "Gain", "Target"))
    for name in sections or (*RACES, "scaling"):
        rows = []
        with threadpool_limits(1), monitored(Monitor(threads=1)):
            for row in RACES.get(name, scaling)((1000, 10_000, 100_000)):
                rows.append(row)
                click.echo(" | ".join(row))
        if write:
            tables.publish(
                "performance.md", name, tables.markdown(headers.get(name, ("Work", "Result", "Target")), rows)
            )
    if write:
        tables.publish("performance.md", "hardware", f"Measured on {tables.hardware()}.")


if __name__ == "__main__":
    main()
