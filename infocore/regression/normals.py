"""Regressions that give a normal distribution for each row, with their own uncertainty in its variance."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_solve

from infocore.kernels import Floats
from infocore.regression.benchmarks import one_network, seeds
from infocore.regression.features import Singles
from infocore.regression.folds import FOLDS, equal_blocks, thinned
from infocore.work import checkpoint, map_parallel

MEMBERS = 10
BOOTSTRAP_BLOCKS = 16
TUNING_ROWS = 250
PROCESS_ROWS = 1000
LEAST_VARIANCE = 1e-4


@dataclass(frozen=True)
class Normal:
    mean: Floats
    variance: Floats

    def log_density(self, values: Floats) -> Floats:
        return -((values - self.mean) ** 2 / self.variance + np.log(2 * np.pi * self.variance)) / 2

    def divergence(self, prior: Self) -> Floats:
        """The Kullback-Leibler divergence of this distribution from `prior`."""
        ratio = self.variance / prior.variance
        return (ratio - 1 - np.log(ratio) + (self.mean - prior.mean) ** 2 / prior.variance) / 2


def bootstrapped_networks(training: Singles, held_out: Singles, *, target: Floats, seed: int) -> Normal:
    """Networks fitted to resampled blocks of time. The variance is their spread plus the noise.

    The noise is measured on the blocks that each network did not see, and may vary with the prediction.
    """
    blocks = equal_blocks(target.size, BOOTSTRAP_BLOCKS)

    def member(member_seed: int) -> tuple[Floats, Floats]:
        drawn = np.random.default_rng(member_seed).integers(BOOTSTRAP_BLOCKS, size=BOOTSTRAP_BLOCKS)
        repeats = np.bincount(drawn, minlength=BOOTSTRAP_BLOCKS)[blocks]
        rows = np.repeat(np.arange(target.size), repeats)
        network = one_network(training[rows], target[rows], member_seed)
        return np.where(repeats == 0, network(training), np.nan), network(held_out)

    unseen, predicted = map(np.array, zip(*map_parallel(member, seeds(seed, MEMBERS)), strict=True))
    counts = np.isfinite(unseen).sum(axis=0)
    rows = counts >= 2
    centre, spread = np.nanmean(unseen[:, rows], axis=0), np.nanvar(unseen[:, rows], axis=0, ddof=1)
    # Only a few members miss any one row, and the mean of a few errs more than the mean of all.
    squares = (target[rows] - centre) ** 2 - spread * (1 / counts[rows] - 1 / MEMBERS)
    classes = np.array_split(np.argsort(centre, kind="stable"), int(np.clip(centre.size // 300, 1, 8)))
    middles, error, spread = np.transpose([[x[part].mean() for x in (centre, squares, spread)] for part in classes])
    noise = np.maximum(error - spread, np.maximum(error / 4, LEAST_VARIANCE))
    mean = predicted.mean(axis=0)
    return Normal(mean, np.interp(mean, middles, noise) + predicted.var(axis=0, ddof=1))


def gaussian_process(training: Singles, held_out: Singles, *, target: Floats, seed: int) -> Normal:
    """A process with smooth, linear and white parts. Its cost is cubic, so it sees a sample of the rows."""
    from scipy.optimize import minimize
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, WhiteKernel

    width = training.shape[1]
    kernel = (
        ConstantKernel(0.5, (1e-3, 1e2)) * RBF(2 * np.sqrt(width), (np.sqrt(width) / 4, 100 * np.sqrt(width)))
        + ConstantKernel(1 / width, (1e-6, 10)) * DotProduct(1.0, "fixed")
        + WhiteKernel(0.2, (LEAST_VARIANCE, 10))
    )

    def fitted(most: int) -> GaussianProcessRegressor:
        rows = thinned(np.arange(target.size), most, seed)
        return GaussianProcessRegressor(kernel, optimizer=None).fit(training[rows].astype(float), target[rows])

    def loss(theta: Floats) -> tuple[float, Floats]:
        checkpoint()
        value, gradient = small.log_marginal_likelihood(theta, eval_gradient=True, clone_kernel=False)
        return -value, -gradient

    # Tuned here, since `fit` cannot be cancelled and warns when an unneeded part shrinks to its bound.
    small = fitted(TUNING_ROWS)
    kernel.theta = minimize(loss, kernel.theta, jac=True, bounds=kernel.bounds, tol=1e-4).x
    process, parts = fitted(PROCESS_ROWS), []
    for start in range(0, len(held_out), 2000):
        checkpoint()
        parts.append(process.predict(held_out[start : start + 2000].astype(float), return_std=True))
    mean, deviation = np.hstack(parts)
    return Normal(mean, deviation**2 * overconfidence(process.L_, process.alpha_))


def overconfidence(cholesky: Floats, weights: Floats) -> float:
    """A process's squared errors over its variances, as each block of its rows is left out.

    It exceeds 1 where errors persist, which the process takes for signal.
    """
    precision = cho_solve((cholesky, True), np.eye(weights.size))
    ratios = []
    for rows in np.array_split(np.arange(weights.size), FOLDS):
        covariance = np.linalg.inv(precision[np.ix_(rows, rows)])
        ratios.append((covariance @ weights[rows]) ** 2 / covariance.diagonal())
    return max(float(np.concatenate(ratios).mean()), LEAST_VARIANCE)
