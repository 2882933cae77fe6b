"""Data-only priors: a distribution for each held-out step, from the forcings alone.

A posterior is the same method given the model's output too. Everything here is on the warped scale of the
target, which changes neither a divergence nor the coverage of an interval.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import ndtri

from infocore.kernels import Floats, Ints
from infocore.regression.benchmarks import MOST_TRAINING_ROWS, ridge, seeds
from infocore.regression.features import Singles
from infocore.regression.folds import Fold, purged_folds, thinned
from infocore.regression.normals import Normal, bootstrapped_networks, gaussian_process
from infocore.regression.scaling import Standardiser, Warp
from infocore.work import map_parallel

LEVEL = 0.9
_TAILS = np.array([(1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2])


class Split(NamedTuple):
    """One quantity on the training rows and on the held-out rows."""

    training: Floats
    held_out: Floats


class Prior(Protocol):
    def quantiles(self) -> Floats:
        """The low end, the median and the high end, over (3, held-out row)."""

    def update(self, simulated: Split, observed: Floats) -> tuple[Floats, Floats]:
        """For each held-out row, the posterior's divergence from the prior and its gain in log density."""


class NormalPrior:
    def __init__(
        self, method: Callable[..., Normal], training: Singles, target: Floats, held_out: Singles, seed: int
    ) -> None:
        self._features = training, held_out
        self._fit = partial(method, target=target, seed=seed)
        self._prior = self._fit(training, held_out)

    def quantiles(self) -> Floats:
        return self._prior.mean + np.outer(ndtri(_TAILS), np.sqrt(self._prior.variance))

    def update(self, simulated: Split, observed: Floats) -> tuple[Floats, Floats]:
        pairs = zip(self._features, simulated, strict=True)
        posterior = self._fit(*(np.column_stack(pair).astype(np.float32) for pair in pairs))
        return posterior.divergence(self._prior), posterior.log_density(observed) - self._prior.log_density(observed)


class EmpiricalPrior:
    """Histograms of a linear regression's residual, one for each class of its prediction.

    A histogram's asymptotic variance, p(1 - p)/n, says how far it may be trusted over the coarser one that
    it refines. The posterior refines the prior's classes by how far the model departs from the regression.
    """

    def __init__(self, training: Singles, target: Floats, held_out: Singles, seed: int) -> None:
        # A fit's residuals on its own rows are too small, so the histograms count those of inner folds.
        inner = purged_folds(np.ones(target.size, bool), 0)
        unseen = [ridge(training[f.training], target[f.training])(training[f.held_out]) for f in inner]
        self._index = Split(np.concatenate(unseen), ridge(training, target)(held_out))
        self._residuals = target - self._index.training
        self._count = int(np.clip(np.cbrt(target.size / 4), 2, 20))
        self._bins = self._classes(self._residuals, self._residuals)
        self._cells = [self._classes(self._index.training, values) for values in self._index]
        pooled = (np.bincount(self._bins, minlength=self._count) + 0.5) / (target.size + self._count / 2)
        self._density = shrunk_histograms(self._cells[0], self._bins, np.tile(pooled, (self._count, 1)))

    def _classes(self, training: Floats, values: Floats) -> Ints:
        return np.searchsorted(np.quantile(training, np.arange(1, self._count) / self._count), values)

    def quantiles(self) -> Floats:
        edges = np.linspace(0, 1, self._count + 1)
        ranks = [np.interp(_TAILS, [0, *np.cumsum(density)], edges) for density in self._density]
        return self._index.held_out + np.quantile(self._residuals, ranks)[self._cells[1]].T

    def update(self, simulated: Split, observed: Floats) -> tuple[Floats, Floats]:
        slope = np.mean(simulated.training * self._index.training) / (self._index.training.var() or 1.0)
        departures = [values - slope * index for values, index in zip(simulated, self._index, strict=True)]
        training, held_out = (
            cells * self._count + self._classes(departures[0], values)
            for cells, values in zip(self._cells, departures, strict=True)
        )
        prior = np.repeat(self._density, self._count, axis=0)
        posterior = shrunk_histograms(training, self._bins, prior)
        ratio = np.log(posterior / prior)
        bins = self._classes(self._residuals, observed - self._index.held_out)
        return (posterior * ratio).sum(axis=1)[held_out], ratio[held_out, bins]


def shrunk_histograms(cells: Ints, bins: Ints, coarse: Floats) -> Floats:
    """Each cell's histogram, drawn toward its row of `coarse` as far as its variance outweighs the spread."""
    counts = np.bincount(cells * coarse.shape[1] + bins, minlength=coarse.size).reshape(coarse.shape)
    totals = counts.sum(axis=1, keepdims=True)
    squares = np.sum((counts - totals * coarse) ** 2)
    variance = (coarse * (1 - coarse)).sum(axis=1, keepdims=True)
    spread = (squares - np.sum(totals * variance)) / max(np.sum(totals * (totals - 1) * variance), 1.0)
    if spread <= 0:
        return coarse
    virtual = max(1 / spread - 1, 1.0)
    return (counts + virtual * coarse) / (totals + virtual)


PRIORS: dict[str, Callable[[Singles, Floats, Singles, int], Prior]] = {
    "bootstrap": partial(NormalPrior, bootstrapped_networks),
    "gaussian_process": partial(NormalPrior, gaussian_process),
    "empirical": EmpiricalPrior,
}


@dataclass(frozen=True)
class PriorFit:
    """Over steps, NaN where there is no value. `quantiles` is low, median and high, in the target's units."""

    quantiles: Floats
    divergence: Floats
    gain: Floats


def cross_prior(
    name: str,
    features: Singles,
    target: Floats,
    simulated: Floats,
    folds: list[Fold],
    *,
    seed: int,
    label: str,
) -> PriorFit:
    """The prior and the model's update of it on each fold, from fits to the other folds."""
    values = np.full((5, target.size), np.nan)

    def fill(job: tuple[Fold, int]) -> None:
        fold, fold_seed = job
        rows = thinned(np.sort(fold.training), MOST_TRAINING_ROWS, fold_seed)
        scale, warp, model_warp = (
            Standardiser.of(features[rows]),
            Warp.of(target[rows]),
            Warp.of(simulated[rows]),
        )
        held_out = fold.held_out
        prior = PRIORS[name](
            scale.apply(features[rows]), warp.apply(target[rows]), scale.apply(features[held_out]), fold_seed
        )
        output = Split(model_warp.apply(simulated[rows]), model_warp.apply(simulated[held_out]))
        values[:3, held_out] = warp.invert(prior.quantiles())
        values[3:, held_out] = prior.update(output, warp.apply(target[held_out]))

    map_parallel(fill, zip(folds, seeds(seed, len(folds)), strict=True), label)
    return PriorFit(values[:3], values[3], values[4])
