"""Conditions under which a model fails: sought on half of the record's blocks, and confirmed on the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.special import xlogy

from infocore.kernels import Flags, Floats, Ints
from infocore.regression.folds import equal_blocks
from infocore.regression.rule_search import Rule, Search, binary_entropy, expectation, meets
from infocore.work import checkpoint

MOST_RULES = 5
REMEMBERED = 0.3  # the autocorrelation of failures below which they count as forgotten
SIGN_FLIPS = 19_999
VIRTUAL_EVENTS: Floats = np.exp2(np.arange(1.0, 11.0))


@dataclass(frozen=True)
class Finding:
    """A confirmed rule for one of the outcomes. `information` is the fall in its entropy, in nats."""

    rule: Rule
    outcome: int
    probability: float
    frequency: float
    elsewhere: float
    samples: int
    information: float
    p: float
    virtual_events: float


def find_rules(
    values: Sequence[Floats], outcomes: Flags, *, virtual: Floats | None = None, alpha: float, seed: int
) -> list[Finding]:
    """Rules over `values` for any of the `outcomes`, which are over (outcome, row).

    The rules share `alpha`: half for the first, a quarter for the second, and so on. `virtual` holds the
    outcomes as a mechanistic model has them, NaN where it has none. Without it, virtual events follow the
    outcome's overall rate.
    """
    blocks = _blocks(outcomes)
    # In the Thue-Morse order, neither half can lock on to a season.
    held_out = np.bitwise_count(blocks) % 2 == 1
    confirmed, left = [], _far_from(~held_out, _reach(outcomes, blocks))
    candidates = _candidates([series[~held_out] for series in values], outcomes[:, ~held_out], blocks[~held_out])
    for rank, (rule, outcome) in enumerate(candidates):
        inside, events = meets(rule, values), outcomes[outcome]
        # Rows of rules already confirmed are left out, or the mere opposite of one would count as another.
        p = _p_value(inside[left], events[left], blocks[left], seed) * 2 ** (rank + 1)
        if p <= alpha and events[inside].mean() > events.mean():
            confirmed.append((rule, outcome, p))
            left &= ~inside
    return _findings(confirmed, values, outcomes, virtual, held_out) if confirmed else []


def _blocks(outcomes: Flags) -> Ints:
    """From 24 to 96 blocks: as many as leave the failures in one half of a block unrelated to the next."""
    signs = outcomes[0].astype(int) - outcomes[-1]
    for count in (96, 64, 48, 32):
        halves = equal_blocks(signs.size, min(2 * count, signs.size))
        means = np.bincount(halves, signs) / np.bincount(halves) - signs.mean()
        if np.sum(means[1:] * means[:-1]) <= 0.25 * np.sum(means * means):
            return equal_blocks(signs.size, count)
    return equal_blocks(signs.size, 24)


def _reach(outcomes: Flags, blocks: Ints) -> int:
    """For how many rows a failure is remembered, up to a third of a block."""
    signs = outcomes[0].astype(float) - outcomes[-1]
    signs -= signs.mean()
    most = signs.size // (3 * (int(blocks[-1]) + 1))
    products = np.fft.irfft(np.abs(np.fft.rfft(signs, 2 * signs.size)) ** 2)
    return int(np.cumprod(products[1 : most + 1] > REMEMBERED * products[0]).sum())


def _far_from(searched: Flags, reach: int) -> Flags:
    """Rows beside the searched ones share their errors, and would confirm what chance put there."""
    return ~maximum_filter1d(searched, 2 * reach + 1)


def _candidates(values: Sequence[Floats], outcomes: Flags, blocks: Ints) -> list[tuple[Rule, int]]:
    """The best rule, then the best on the rows that it leaves, and so on."""
    search, rows = Search(values, blocks), np.ones(outcomes.shape[1], bool)
    candidates: list[tuple[Rule, int]] = []
    while len(candidates) < MOST_RULES:
        checkpoint("Searching for conditions", len(candidates) / MOST_RULES)
        best = [search.best(events, rows) for events in outcomes]
        outcome = int(np.argmax([gain for gain, _ in best]))
        if not (rule := best[outcome][1]):
            break
        candidates.append((rule, outcome))
        rows &= ~meets(rule, values)
    return candidates


def _p_value(inside: Flags, events: Flags, blocks: Ints, seed: int) -> float:
    """Twice the chance of so many more events inside than outside, by flipping each block's share."""
    if not inside.any():
        return 1.0
    shares = np.bincount(blocks, (inside - inside.mean()) * (events - events.mean()))
    flipped = np.random.default_rng(seed).random((SIGN_FLIPS, shares.size)) < 0.5
    return float(2 * (np.sum(np.einsum("ij,j", flipped, shares) <= 0) + 1) / (SIGN_FLIPS + 1))


def _findings(
    confirmed: list[tuple[Rule, int, float]],
    values: Sequence[Floats],
    outcomes: Flags,
    virtual: Floats | None,
    held_out: Flags,
) -> list[Finding]:
    insides = np.array([meets(rule, values) for rule, _, _ in confirmed])
    which = [outcome for _, outcome, _ in confirmed]
    events, rates = outcomes[which], outcomes[which].mean(axis=1)
    if virtual is not None:
        rates = expectation(*_counts(virtual[which] == 1, insides & np.isfinite(virtual[which])), rates, 2.0)
    weight = tuned_virtual_events(_counts(events, insides & ~held_out), _counts(events, insides & held_out), rates)
    hits, trials = _counts(events, insides)
    probabilities, frequencies = expectation(hits, trials, rates, weight), hits / trials
    elsewhere, shares = np.divide(*_counts(events, ~insides)), insides.mean(axis=1)
    left = shares * binary_entropy(frequencies) + (1 - shares) * binary_entropy(elsewhere)
    information = binary_entropy(events.mean(axis=1)) - left
    return [
        Finding(
            rule,
            outcome,
            probabilities[at],
            frequencies[at],
            elsewhere[at],
            trials[at],
            information[at],
            p,
            weight,
        )
        for at, (rule, outcome, p) in enumerate(confirmed)
    ]


def _counts(events: Flags, rows: Flags) -> tuple[Floats, Floats]:
    return (events & rows).sum(axis=1), rows.sum(axis=1)


def tuned_virtual_events(searched: tuple[Floats, Floats], held_out: tuple[Floats, Floats], rates: Floats) -> float:
    """The number of virtual events with which the `searched` counts best predict the `held_out` ones."""
    predicted = expectation(*searched, rates, VIRTUAL_EVENTS[:, None])
    hits, trials = held_out
    likelihood = xlogy(hits, predicted) + xlogy(trials - hits, 1 - predicted)
    return float(VIRTUAL_EVENTS[likelihood.sum(axis=1).argmax()])
