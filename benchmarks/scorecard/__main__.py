"""How often the default settings get a known truth right: `python -m benchmarks.scorecard`.

The defaults were chosen on seeds up to 1000. The table in the manual comes from the default seed.
"""

import zlib
from collections.abc import Callable, Iterator
from typing import Any

import click
import numpy as np

from benchmarks import tables
from benchmarks.scorecard import series, trials
from infocore.kernels import Floats
from infocore.work import map_parallel

Row = tuple[str, str, int, str, str]
Repeat = Callable[..., tuple[int, Floats]]


def false_links(repeat: Repeat) -> Iterator[Row]:
    for kind in series.NULL_CASES:
        count, (rate, unresolved) = repeat(200, trials.null_pairs, kind)
        yield (
            "Independent pairs with p < 0.05",
            kind,
            count,
            f"{rate:.1%} ({unresolved:.1%} unresolved)",
            "≤ 7%",
        )
    count, rate = repeat(300, trials.backward_link)
    yield "p < 0.05 against a link's direction", "with and without a season", count, f"{rate:.1%}", ""


def power(repeat: Repeat) -> Iterator[Row]:
    for case, season, target in (
        ("among five variables", 0, "≥ 80%"),
        ("the same, under a strong season", 2, ""),
    ):
        count, rate = repeat(200, trials.weak_link, season)
        yield "A link of 0.03 nats is found", case, count, f"{rate:.0%}", target
    count, rate = repeat(200, trials.halved_link)
    yield "A halved link is called changed", "gain 0.5 to 0.25", count, f"{rate:.0%}", "≥ 80%"


def changes(repeat: Repeat) -> Iterator[Row]:
    for system in ("HyMod", "random networks", "the null cases"):
        count, rate = repeat(100, trials.two_realisations, system)
        yield "Two realisations: anything called changed", system, count, f"{rate:.0%}", "≤ 10%"
    for system in trials.COVERED:
        count, rate = repeat(200, trials.coverage, system)
        yield "Coverage of a change's 95% interval", system, count, f"{rate:.1%}", "≥ 90%"


def faults(repeat: Repeat) -> Iterator[Row]:
    cases = [("HyMod", 0.0), ("HyMod", 0.05), ("HyMod, proportional", 0.05), ("random networks", 0.0)]
    cases += [("random networks", 0.05), ("random networks, undeclared links", 0.0)]
    for system, noise in cases:
        count, (first, called, others, largest) = repeat(100, trials.planted_fault, system, noise)
        case = f"{system}, 5% noise" if noise else system
        result = f"{first:.0%} (called changed: {called:.0%}; by the largest change: {largest:.0%})"
        yield "The planted fault ranks first", case, count, result, "≥ 80%" if noise else "≥ 95%"
        yield "Unchanged variables called changed", case, count, f"{others:.1%}", "≤ 5%"


def direct(repeat: Repeat) -> Iterator[Row]:
    for case, linear in (("nonlinear", False), ("linear", True)):
        count, (ours, peer) = repeat(40, trials.direct_links, linear)
        yield "F1 of direct links", case, count, f"{ours:.3f} (PCMCI: {peer:.3f})", "≥ 0.9, and PCMCI's"


SECTIONS = {section.__name__: section for section in (false_links, power, changes, faults, direct)}


@click.command(help=__doc__)
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--seed", default=2000, help="The seed that every trial follows from.")
@click.option("--share", default=1.0, help="Run this share of the trials.")
@click.option("--write", is_flag=True, help="Put the table in docs/accuracy.md.")
def main(sections: tuple[str, ...], seed: int, share: float, write: bool) -> None:
    def repeat(count: int, trial: Callable[..., Any], *case: Any) -> tuple[int, Floats]:
        count, key = max(round(count * share), 1), zlib.crc32(repr((trial.__name__, case)).encode())
        results = map_parallel(lambda index: trial(np.random.default_rng([seed, key, index]), *case), range(count))
        return count, np.mean(results, axis=0)

    rows = []
    for name in sections or SECTIONS:
        for row in SECTIONS[name](repeat):
            rows.append(row)
            click.echo(" | ".join(map(str, row)))
    if write:
        tables.publish(
            "accuracy.md",
            "scorecard",
            tables.markdown(("Measure", "Case", "Trials", "Result", "Target"), rows),
        )


if __name__ == "__main__":
    main()
