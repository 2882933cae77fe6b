"""What a regression sees of the forcings: their present, and a summary of their past."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from infocore.kernels import Floats, kernel

Singles = NDArray[np.float32]

RECENT_LAGS = 3


def spans(memory: int) -> list[int]:
    """The spans of the moving averages: 2, 4, 8 and so on, ending at `memory` steps."""
    return [min(2**power, memory) for power in range(1, max(memory - 1, 0).bit_length() + 1)]


def compact_features(forcings: Floats, memory: int) -> Singles:
    """Recent lags and moving averages of each row of `forcings`, as (step, feature)."""
    columns: list[Singles] = []
    for forcing in forcings:
        series = _centred(forcing)
        columns.extend(_lags(series, min(RECENT_LAGS, memory) + 1).T.astype(np.float32))
        for span in spans(memory):
            average = moving_average(series, span)
            columns.append(average.astype(np.float32))
            if span <= RECENT_LAGS + 1:
                # Averaging twice gives a delayed peak, as routing does.
                columns.append(moving_average(average, span).astype(np.float32))
    return np.stack(columns, axis=1)


def lagged_features(forcings: Floats, memory: int) -> Singles:
    """The last `memory` values of each row of `forcings`, as (step, feature)."""
    return np.hstack([_lags(_centred(forcing), max(memory, 1)) for forcing in forcings], dtype=np.float32)


def _centred(series: Floats) -> Floats:
    """Single precision keeps the variation of a pressure in pascals only once its level is taken out."""
    centred = series - np.nanmean(series)
    return centred / (np.nanmax(np.abs(centred)) or 1.0)


def _lags(series: Floats, count: int) -> Floats:
    """Lags 0 to count - 1. A gap takes the recent average, so that it costs no step but its own."""
    filled = np.where(np.isnan(series), moving_average(series, 2 * (RECENT_LAGS + 1)), series)
    return sliding_window_view(np.pad(filled, (count - 1, 0)), count)[:, ::-1]


@kernel
def moving_average(series: Floats, span: int) -> Floats:
    """The exponentially weighted mean of the values so far, with an e-folding time near `span` steps.

    Gaps are passed over, and the mean is 0 until the first value.
    """
    result = np.empty(series.size)
    decay = 1.0 - 1.0 / span
    mean, weight = 0.0, 0.0
    for step in range(series.size):
        weight *= decay
        if not np.isnan(series[step]):
            weight += 1.0
            mean += (series[step] - mean) / weight
        result[step] = mean
    return result
