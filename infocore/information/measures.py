"""Entropy, mutual information and transfer entropy of plain arrays, in nats.

An argument is a series, or a table with one row per sample. NaN marks a gap: series are lagged first and
incomplete rows dropped after. With `pooled=True` each argument is a list of realisations, and no lag reaches
from one into the next. These are the estimators' own values; `process_network` also removes their bias.
"""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from infocore.errors import InputError
from infocore.information.binned import Binned, Discrete
from infocore.information.catalogue import as_estimator
from infocore.information.counts import quick_transfer
from infocore.information.estimator import EstimateWarning, Estimator, Measure, is_whole
from infocore.information.samples import Lags, Samples, as_columns, gather
from infocore.kernels import Floats

DEFAULT = Binned()
MOST_HISTORY = 1000


def entropy(x: ArrayLike, estimator: Estimator | str = DEFAULT, *, pooled: bool = False) -> float:
    """H(x). With KSG or the Gaussian estimator it is the differential entropy, which depends on the units."""
    samples = _samples({"x": x}, estimator, pooled)
    return float(samples.estimator.local_entropy(*samples.sides).mean()) + _told(samples.entropy_offset())


def local_entropy(x: ArrayLike, estimator: Estimator | str = DEFAULT, *, pooled: bool = False) -> Floats:
    """Each row's surprise, NaN at gaps. The mean is `entropy`."""
    samples = _samples({"x": x}, estimator, pooled)
    return _by_row(samples, samples.estimator.local_entropy(*samples.sides) + _told(samples.entropy_offset()))


def mutual_information(
    x: ArrayLike,
    y: ArrayLike,
    given: ArrayLike | None = None,
    estimator: Estimator | str = DEFAULT,
    *,
    pooled: bool = False,
) -> float:
    """I(x; y), or I(x; y | given)."""
    samples = _samples({"x": x, "y": y, "given": given}, estimator, pooled)
    return _told(samples.estimator.information(*samples.sides))


def local_mutual_information(
    x: ArrayLike,
    y: ArrayLike,
    given: ArrayLike | None = None,
    estimator: Estimator | str = DEFAULT,
    *,
    pooled: bool = False,
) -> Floats:
    """Each row's share of the information, NaN at gaps. The mean is `mutual_information`."""
    samples = _samples({"x": x, "y": y, "given": given}, estimator, pooled)
    return _by_row(samples, samples.estimator.local_information(*samples.sides))


def transfer_entropy(
    source: ArrayLike,
    target: ArrayLike,
    lag: int = 1,
    estimator: Estimator | str = DEFAULT,
    *,
    history: int = 1,
    source_history: int = 1,
    given: ArrayLike | None = None,
    given_lag: int = 1,
    pooled: bool = False,
) -> float:
    """I(target[t]; source[t - lag] | target[t - 1]): what the source adds to the target's own past.

    `history` steps of the target's past are used, and `source_history` steps of the source from t - lag
    backwards. With `given`, it is also conditioned on given[t - given_lag].
    """
    if type(estimator) is Discrete and history == source_history == 1 and given is None and not pooled:
        value = quick_transfer(source, target, lag)
        if value >= 0:
            return value
    lags = _transfer_lags(lag, history, source_history, given_lag if given is not None else 0)
    samples = _samples({"source": source, "target": target, "given": given}, estimator, pooled, lags)
    cause, future, past, others = samples.sides
    return _told(samples.estimator.information(cause, future, [*past, *others]))


def local_transfer_entropy(
    source: ArrayLike,
    target: ArrayLike,
    lag: int = 1,
    estimator: Estimator | str = DEFAULT,
    *,
    history: int = 1,
    source_history: int = 1,
    given: ArrayLike | None = None,
    given_lag: int = 1,
    pooled: bool = False,
) -> Floats:
    """The transfer into each step of the target, NaN where there is none. The mean is `transfer_entropy`."""
    lags = _transfer_lags(lag, history, source_history, given_lag if given is not None else 0)
    samples = _samples({"source": source, "target": target, "given": given}, estimator, pooled, lags)
    cause, future, past, others = samples.sides
    return _by_row(samples, samples.estimator.local_information(cause, future, [*past, *others]))


def _transfer_lags(lag: int, history: int, source_history: int, given_lag: int) -> Lags:
    if not (is_whole(lag, 0, 2**31) and is_whole(given_lag, 0, 2**31)):
        raise InputError("A lag is a whole number of steps, 0 or more. To look the other way, swap the series.")
    if not (is_whole(history, 1, MOST_HISTORY) and is_whole(source_history, 1, MOST_HISTORY)):
        raise InputError(f"A history is a whole number of steps from 1 to {MOST_HISTORY}.")
    return [
        ("source", range(lag, lag + source_history)),
        ("target", (0,)),
        ("target", range(1, history + 1)),
        ("given", (given_lag,)),
    ]


def _samples(
    arguments: Mapping[str, Any], estimator: Estimator | str, pooled: bool, lags: Lags | None = None
) -> Samples:
    if not pooled:
        return gather({name: as_columns(value) for name, value in arguments.items()}, as_estimator(estimator), lags)
    parts = {name: [] if value is None else [as_columns(part) for part in value] for name, value in arguments.items()}
    lengths = {tuple(part[0].size for part in each) for each in parts.values() if each}
    if len(lengths) != 1 or any(len({len(part) for part in each}) > 1 for each in parts.values()):
        raise InputError("The realisations do not match. Give each argument the same number and lengths of them.")
    joined = {name: [np.concatenate(pieces) for pieces in zip(*each, strict=True)] for name, each in parts.items()}
    age = np.concatenate([np.arange(length) for length in lengths.pop()])
    return gather(joined, as_estimator(estimator), lags, age)


def _told(measure: Measure) -> float:
    if measure.caveat:
        warnings.warn(measure.caveat, EstimateWarning, stacklevel=3)
    return measure.value


def _by_row(samples: Samples, local: Floats) -> Floats:
    values = np.full(samples.size, np.nan)
    values[samples.rows] = local
    return values
