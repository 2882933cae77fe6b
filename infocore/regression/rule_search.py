"""The rule, of one or two thresholds, that leaves the least conditional entropy in a yes-or-no outcome."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.special import entr, rel_entr

from infocore.kernels import Flags, Floats, Ints
from infocore.work import checkpoint

QUANTILES = np.array([2, 5, 10, 15, 20, 30, 40, 50, 60, 70, 80, 85, 90, 95, 98]) / 100
LEAST_EVENTS = 15
SEARCH_VIRTUAL_EVENTS = 4.0
# In nats over all independent events: about what the best of many thresholds gains by chance.
SECOND_CLAUSE_COST = 4.0


class Clause(NamedTuple):
    """The variable lies above the threshold, or else at or below it."""

    variable: int
    above: bool
    threshold: float


Rule = tuple[Clause, ...]


def meets(rule: Rule, values: Sequence[Floats]) -> Flags:
    tests = [values[at] > threshold if above else values[at] <= threshold for at, above, threshold in rule]
    return np.logical_and.reduce(tests)


def expectation(events: Floats, trials: Floats, virtual_rate: Floats | float, virtual: Floats | float) -> Floats:
    """The maximum-entropy expectation (t + x) / (t + f + n), with t + f `virtual` events."""
    return (events + virtual * virtual_rate) / (trials + virtual)


def binary_entropy(probability: Floats | float) -> Floats:
    return entr(probability) + entr(1 - probability)


def thresholds(values: Floats) -> Floats:
    """Cuts near the quantiles, each with as few digits as will keep it within 1% of the values from there."""
    if np.isnan(values).all():
        return np.empty(0)
    lows, middles, highs = np.nanquantile(values, [QUANTILES - 0.01, QUANTILES, QUANTILES + 0.01])
    cuts = []
    for low, middle, high in zip(lows, middles, highs, strict=True):
        rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
        cuts.append(next(cut for cut in rounded if low <= cut <= high))
    return np.unique(cuts)


class Search:
    """The variables' classes on the rows to search, and the block of time that each row lies in."""

    def __init__(self, values: Sequence[Floats], blocks: Ints) -> None:
        self.blocks = blocks
        self.cuts = [thresholds(series) for series in values]
        # A gap gets a class of its own, past the others, which no rule takes in.
        self.codes = [
            np.where(np.isnan(series), cuts.size + 1, np.searchsorted(cuts, series))
            for series, cuts in zip(values, self.cuts, strict=True)
        ]

    def best(self, outcome: Flags, rows: Flags) -> tuple[float, Rule]:
        """The best rule that makes `outcome` likelier on at most half of the `rows`, and its gain in nats.

        The gain is counted over independent events, or a slow variable would win by chance.
        """
        codes, events = [series[rows] for series in self.codes], outcome[rows].astype(float)
        _, blocks, sizes = np.unique(self.blocks[rows], return_inverse=True, return_counts=True)
        persistence = _correlation_in_blocks(events, blocks, sizes)
        found: list[tuple[float, Rule]] = [(0.0, ())]
        for first, second in combinations_with_replacement(range(len(codes)), 2):
            checkpoint()
            if not self.cuts[first].size or not self.cuts[second].size:
                continue
            shape = self.cuts[first].size + 2, self.cuts[second].size + 2
            cells = codes[first] * shape[1] + codes[second]
            trials = _quadrants(blocks * shape[0] * shape[1] + cells, None, (sizes.size, *shape))
            gains = _gains(_quadrants(cells, events, (1, *shape))[0], trials.sum(axis=0), events)
            found.extend(self._best_of(gains / _rows_per_event(trials, sizes, persistence), first, second))
        return max(found, key=lambda candidate: candidate[0])

    def _best_of(self, gains: Floats, first: int, second: int) -> list[tuple[float, Rule]]:
        def clause(variable: int, index: np.integer) -> Clause:
            above, cut = divmod(int(index), self.cuts[variable].size)
            return Clause(variable, bool(above), float(self.cuts[variable][cut]))

        row, column = np.unravel_index(gains.argmax(), gains.shape)
        pair = gains[row, column] - SECOND_CLAUSE_COST, (clause(first, row), clause(second, column))
        if first != second:
            return [pair]
        return [(gains.diagonal().max(), (clause(first, gains.diagonal().argmax()),)), pair]


def _quadrants(cells: Ints, weights: Floats | None, shape: tuple[int, int, int]) -> Floats:
    """The sum of `weights` over (block, clause, clause). Clauses run: at or below each cut, then above."""
    table = np.bincount(cells, weights, np.prod(shape)).reshape(shape)[:, :-1, :-1].astype(float)
    for _ in range(2):
        sums = table.cumsum(axis=1)
        table = np.concatenate([sums[:, :-1], sums[:, -1:] - sums[:, :-1]], axis=1).swapaxes(1, 2)
    return table


def _correlation_in_blocks(events: Floats, blocks: Ints, sizes: Ints) -> float:
    """Between the outcomes of two rows in one block."""
    centred = events - events.mean()
    products = np.sum(np.bincount(blocks, centred) ** 2) - np.sum(centred**2)
    return max(float(products / (np.sum(sizes * (sizes - 1)) * events.var() or 1.0)), 0.0)


def _rows_per_event(trials: Floats, sizes: Ints, persistence: float) -> Floats:
    """The design effect of each rule: 1 where its rows spread over the blocks, more where they cluster."""
    share = trials.sum(axis=0) / sizes.sum()
    scatter = np.sum((trials - share * sizes[:, None, None]) ** 2, axis=0)
    return 1 + persistence * np.maximum(scatter / np.maximum(sizes.sum() * share * (1 - share), 1.0) - 1, 0.0)


def _gains(events: Floats, trials: Floats, outcome: Floats) -> Floats:
    """How far each rule lowers the entropy of the outcome, summed over the rows."""
    total, rate = outcome.size, outcome.mean()
    inside = expectation(events, trials, rate, SEARCH_VIRTUAL_EVENTS)
    outside = expectation(outcome.sum() - events, total - trials, rate, SEARCH_VIRTUAL_EVENTS)
    # The entropy's fall, written as divergences so that it stays above zero with virtual events.
    gains = trials * _divergence(inside, rate) + (total - trials) * _divergence(outside, rate)
    return np.where((trials >= LEAST_EVENTS) & (trials <= total / 2) & (inside > rate), gains, 0.0)


def _divergence(probability: Floats, rate: float) -> Floats:
    return rel_entr(probability, rate) + rel_entr(1 - probability, 1 - rate)
