"""Whether a variable follows the same rule in two runs: does knowing the run help to predict it from its inputs?

A variable that only inherits a change meets other inputs in the two runs, and an imperfect fit would gain from
any term that tells the runs apart. So the shared fit gets the same terms with the run as the inputs suggest it,
and only the part of the run that they do not suggest is tested. All errors are those of held-out blocks.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from infocore.information import smooth
from infocore.information.continuous import standardised
from infocore.information.estimator import Columns
from infocore.information.resampling import Estimate
from infocore.kernels import Floats, Ints
from infocore.work import checkpoint

_FOLDS = 6
_CENTRES = 60
_RIDGES = (1e-8, 1e-5, 1e-3, 3e-2)
_RUN_RIDGES = (1e-4, 1e-2, 1e-1, 1.0)
_MOST_MIXED = 8
_FLOOR = 0.02
"""Errors below this share of a typical step are the fit's own roughness, and count as equal."""
_LEAST_SPREAD_GAIN = 0.015
"""The spread counts from about a factor of 1.7. Less comes with any noise that scales with the series."""


class RuleComparison(NamedTuple):
    gain: Estimate
    """The log of the loss without the run over the loss with it, for the centre and the spread together."""
    overlap: float
    """Near 1 where the runs meet the same inputs, and near 0 where the inputs give the run away."""
    main_input: int
    """The input with which the difference between the rules goes most."""
    errors: Floats
    """What one rule for both runs leaves of the target, in its own units."""
    unsuggested: Floats

    def difference(self, rows: Ints, blocks: Ints) -> Estimate:
        """The second run's target less the first's, at the same inputs, on average over these rows."""
        weights = self.unsuggested[rows]
        above, below = (np.bincount(blocks[rows], each) for each in (2 * weights * self.errors[rows], weights**2))
        left_out = (above.sum() - above) / np.maximum(below.sum() - below, 1e-9)
        return Estimate(float(above.sum() / max(below.sum(), 1e-9)), left_out[below > 0])


class _Folds:
    """Ridge regressions that predict each fold from the others."""

    def __init__(self, blocks: Ints) -> None:
        self._rows = [np.flatnonzero(blocks % _FOLDS == fold) for fold in range(_FOLDS)]

    def predict(self, terms: Floats, target: Floats, ridges: tuple[float, ...], scale: Floats | None = None) -> Floats:
        """With the ridge that predicts best. Rows are weighted by the expected `scale` of their errors."""
        checkpoint()
        weights = np.ones(target.size) if scale is None else 1 / scale / np.sqrt(np.mean(scale**-2.0))
        pieces = [terms[:, rows] * weights[rows] for rows in self._rows]
        grams = [piece @ piece.T for piece in pieces]
        moments = [piece @ (target * weights)[rows] for piece, rows in zip(pieces, self._rows, strict=True)]
        gram, moment = np.sum(grams, axis=0), np.sum(moments, axis=0)
        predictions = np.empty((len(ridges), target.size))
        for rows, piece, own_gram, own_moment in zip(self._rows, pieces, grams, moments, strict=True):
            for index, ridge in enumerate(ridges):
                fit = smooth.solve(gram - own_gram, moment - own_moment, ridge * target.size)
                predictions[index, rows] = fit @ piece / weights[rows]
        return predictions[np.argmin((np.abs(predictions - target) * weights).sum(axis=1))]


def compare_rules(target: Floats, inputs: Columns, run: Floats, blocks: Ints, seed: int) -> RuleComparison:
    """`run` is -1 or 1 for each row, and the first input is the target's past. Rows of one time share a block."""
    folds = _Folds(blocks)
    target, unit = standardised(target)
    simple, rich = _terms(inputs, seed)
    suggested = np.clip(folds.predict(rich, run, _RIDGES[1:]), -1, 1)
    unsuggested = run - suggested
    shared = np.vstack([rich, simple * suggested])

    floor = _FLOOR * np.abs(target - smooth.explained(simple[1:2], target[None])[0]).mean() + 1e-9
    scale = np.ones(target.size)
    for _ in range(2):
        sizes = _log_size(target - folds.predict(shared, target, _RIDGES[2:3], scale), floor)
        scale = np.exp(folds.predict(simple, sizes, _RIDGES[3:]).clip(sizes.min(), sizes.max()))
    errors = target - folds.predict(shared, target, _RIDGES, scale)

    size = np.hypot(errors, floor)
    without, slope = np.log1p(size / scale / 3), errors / size / (size + 3 * scale)

    def loss(difference: Floats) -> Floats:
        # Never below its tangent, or any split of equal errors, such as those of dry days, would gain.
        return np.maximum(np.log1p(np.hypot(errors - difference, floor) / scale / 3), without - slope * difference)

    # A fault in one process is found sooner with that input's terms alone.
    groups = [[0, *range(1 + index, len(simple), len(inputs))] for index in range(len(inputs))]
    groups.append(list(range(len(simple))))
    tried = [folds.predict(simple[group] * unsuggested, errors, _RUN_RIDGES, scale) for group in groups]
    totals = np.array([loss(each).sum() for each in tried])
    difference = tried[np.argmin(totals)]
    # Squares see a change in rare large values, which the other loss passes over as outliers.
    squares = [(np.hypot(left, floor) / scale) ** 2 for left in (errors, errors - difference)]
    gains = _log_ratio([without, loss(difference)], blocks), _log_ratio(squares, blocks)
    centre = max(gains, key=lambda gain: gain.value - 2 * gain.error)

    sizes = np.log(size)
    surprise = sizes - folds.predict(shared, sizes, _RIDGES[2:])
    left = surprise - folds.predict(unsuggested[None], surprise, _RUN_RIDGES[:1])
    spread = _log_ratio([np.hypot(each, 1.0) for each in (surprise, left)], blocks)

    gain = centre + spread if spread.value > _LEAST_SPREAD_GAIN else centre
    return RuleComparison(gain, float(np.mean(unsuggested**2)), int(np.argmin(totals[:-1])), errors * unit, unsuggested)


def _log_size(errors: Floats, floor: float) -> Floats:
    return np.log(np.hypot(errors, floor))


def _log_ratio(losses: list[Floats], blocks: Ints) -> Estimate:
    first, second = (np.bincount(blocks, loss) for loss in losses)
    left_out = np.log((first.sum() - first) / (second.sum() - second))
    return Estimate(float(np.log(first.sum() / second.sum())), left_out)


def _terms(inputs: Columns, seed: int) -> tuple[Floats, Floats]:
    """A constant and four terms in each input, and those together with many that join the inputs."""
    size = inputs[0].size
    scaled = np.array([standardised(column)[0] for column in inputs])
    ranks = np.array([2 * rankdata(column) / size - 1 for column in inputs])
    simple = np.vstack([np.ones(size), scaled, _unit(ranks), _unit(ranks**2), _unit(ranks**2 * ranks)])
    centres = ranks[:, np.random.default_rng([seed, 3]).choice(size, min(_CENTRES, size // 20), replace=False)]
    squares = np.abs((centres**2).sum(axis=0)[:, None] - 2 * centres.T @ ranks + (ranks**2).sum(axis=0))
    mixed = (scaled[:_MOST_MIXED, None] * ranks[None, :_MOST_MIXED]).reshape(-1, size)
    joining = (smooth.surface(list(scaled)), squares * np.sqrt(squares), mixed)
    return simple, np.vstack([simple, *map(_unit, joining)])


def _unit(rows: Floats) -> Floats:
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / np.maximum(rows.std(axis=1, keepdims=True), 1e-9)
