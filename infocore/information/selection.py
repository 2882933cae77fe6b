"""Which of many candidate curves help to predict a series."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import chi2

from infocore.information import smooth
from infocore.information.continuous import standardised
from infocore.kernels import Floats
from infocore.work import checkpoint

LEVEL = 1e-3
_EXACT = 1e-6  # Below this share of the variance, what is left is the fit's own roughness.


def select(target: Floats, curves: Sequence[Floats], forced: int, most: int) -> list[int]:
    """Add the best curve while one helps, up to `most`, then drop those that the later ones made needless.

    Each curve is a few centred rows. The first `forced` are always in, and are not returned.
    """
    if target.size <= smooth.CURVE_TERMS * (forced + 2):
        return []
    target = standardised(target)[0]
    rows = np.array(curves)
    enough = chi2.isf(LEVEL, smooth.CURVE_TERMS) / target.size
    most = min(most, target.size // (5 * smooth.CURVE_TERMS), len(curves) - forced)
    ridge = 1e-6 * target.size
    own = rows @ rows.transpose(0, 2, 1) + ridge * np.eye(smooth.CURVE_TERMS)
    moments = rows @ target
    crossed = {index: rows @ rows[index].T for index in range(forced)}

    def fit(chosen: list[int]) -> tuple[float, Floats]:
        """The log of the squared error that `chosen` leave, and of that with each other curve added."""
        cross = np.concatenate([crossed[index] for index in chosen], axis=2)
        gram, moment = np.concatenate(cross[chosen]), np.concatenate(moments[chosen])
        inverse = smooth.solve(gram, np.eye(len(gram)), ridge)
        error = target.size * (1 + _EXACT) - moment @ inverse @ moment
        left = moments - cross @ (inverse @ moment)
        unexplained = own - cross @ inverse @ cross.transpose(0, 2, 1)
        gains = (left * np.linalg.solve(unexplained, left[..., None])[..., 0]).sum(axis=1)
        gains[chosen] = 0
        return float(np.log(error)), np.log(np.maximum(error - gains, target.size * _EXACT))

    chosen = list(range(forced))
    for _ in range(most):
        checkpoint()
        error, errors = fit(chosen)
        best = int(np.argmin(errors))
        if error - errors[best] < enough:
            break
        chosen.append(best)
        crossed[best] = rows @ rows[best].T
    for index in chosen[forced:]:
        without = [other for other in chosen if other != index]
        if fit(without)[0] - fit(chosen)[0] < enough:
            chosen = without
    return chosen[forced:]
