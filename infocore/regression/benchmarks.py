"""Regressions of an observed series on the forcings, predicted for steps that they never saw."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from infocore.errors import InputError
from infocore.kernels import Floats, Ints
from infocore.regression.features import Singles, compact_features, lagged_features
from infocore.regression.folds import Fold, thinned
from infocore.regression.network import fit_network, predict_network
from infocore.regression.scaling import Standardiser, Warp
from infocore.work import map_parallel

Predictor = Callable[[Singles], Floats]
Learner = Callable[[Singles, Floats, int], Predictor]

MOST_TRAINING_ROWS = 20_000
PAPER_MEMORY = 90
ITERATIONS = 150


@dataclass(frozen=True)
class Benchmark:
    """`learn` takes standardised features, the target and a seed."""

    learn: Learner
    features: Callable[[Floats, int], Singles] = compact_features
    warped: bool = True


@dataclass(frozen=True)
class Predictions:
    """One value per step, NaN where there is none. `size` is the mean number of training steps."""

    out_of_sample: Floats
    in_sample: Floats
    size: int


def seeds(seed: int, count: int) -> list[int]:
    return [int(state) for state in np.random.SeedSequence(seed).generate_state(count)]


def one_network(features: Singles, target: Floats, seed: int, units: int = 12, penalty: float = 6.0) -> Predictor:
    weights = fit_network(features, target, units=units, penalty=penalty, iterations=ITERATIONS, seed=seed)
    return partial(predict_network, weights)


def five_networks(features: Singles, target: Floats, seed: int) -> Predictor:
    members = map_parallel(partial(one_network, features, target), seeds(seed, 5))
    return lambda rows: np.mean([member(rows) for member in members], axis=0)


def ridge(features: Singles, target: Floats, seed: int = 0) -> Predictor:
    """Least squares, with just enough penalty to cope with features that repeat each other."""
    design = features.astype(np.float64)
    slopes = np.linalg.solve(design.T @ design + np.eye(design.shape[1]), design.T @ (target - target.mean()))
    return lambda rows: np.einsum("ij,j", rows, slopes) + target.mean()


def from_regressor(regressor: Any) -> Benchmark:
    """The benchmark that fits a fresh copy of a scikit-learn regressor to each fold."""
    from sklearn.base import clone

    def learn(features: Singles, target: Floats, seed: int) -> Predictor:
        copy = clone(regressor)
        settings = copy.get_params()
        copy.set_params(**{k: seed for k, v in settings.items() if k.endswith("random_state") and v is None})
        try:
            copy.fit(features.astype(np.float64), target)
        except (ValueError, TypeError) as error:
            cause = " ".join(str(error).split())
            raise InputError(f"The benchmark must be a regressor, and fitting it failed: {cause}") from error
        return lambda rows: np.ravel(copy.predict(rows.astype(np.float64)))

    return Benchmark(learn)


BENCHMARKS = {
    "networks": Benchmark(five_networks),
    "paper": Benchmark(partial(one_network, units=20), lagged_features, warped=False),
    "linear": Benchmark(ridge),
}


def cross_predict(
    benchmark: Benchmark,
    features: Singles,
    target: Floats,
    folds: list[Fold],
    *,
    seed: int,
    size: int | None = None,
    label: str | None = None,
) -> Predictions:
    """Predict each fold from a fit to its first `size` training steps, or to all of them."""

    def predict(job: tuple[Fold, int]) -> tuple[Floats, Ints, Floats]:
        fold, fold_seed = job
        rows = thinned(fold.training[:size], MOST_TRAINING_ROWS, fold_seed)
        predictor = _fitted(benchmark, features[rows], target[rows], fold_seed)
        seen = rows[rows > fold.held_out[-1]] if fold is not folds[-1] else rows
        return predictor(features[fold.held_out]), seen, predictor(features[seen])

    results = map_parallel(predict, zip(folds, seeds(seed, len(folds)), strict=True), label)
    out_of_sample, in_sample = np.full((2, target.size), np.nan)
    for fold, (held_out, _, _) in zip(folds, results, strict=True):
        out_of_sample[fold.held_out] = held_out
    # Later fits overwrite earlier ones, so that every fit gives the stretch that follows its own fold.
    for _, seen, fitted in [results[-1], *results[:-1]]:
        in_sample[seen] = fitted
    sizes = [min(fold.training[:size].size, MOST_TRAINING_ROWS) for fold in folds]
    return Predictions(out_of_sample, in_sample, round(float(np.mean(sizes))))


def _fitted(benchmark: Benchmark, features: Singles, target: Floats, seed: int) -> Predictor:
    """A predictor in the target's own units, from these rows and nothing else."""
    scale = Standardiser.of(features)
    warp = Warp.of(target) if benchmark.warped else Warp.linear(target)
    warped = warp.apply(target)
    predictor = benchmark.learn(scale.apply(features), warped, seed)
    # Undoing a logarithm would turn a small extrapolation into a flood never seen.
    least, most = (warped.min(), warped.max()) if np.isfinite(warp.offset) else (-np.inf, np.inf)
    return lambda rows: warp.invert(np.clip(predictor(scale.apply(rows)), least, most))
