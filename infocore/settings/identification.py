"""The settings of calibration, assimilation and identification."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from infocore.settings.base import Settings, names, setting, whole

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_SIZE = re.compile(rf"(?:({_NUMBER})%)?(?:(?:^|\+)({_NUMBER}))?", re.IGNORECASE)


def stated_error(text: str) -> tuple[str, float, float]:
    """The name, the relative part and the absolute part of "streamflow=10%+0.05"."""
    name, _, size = text.rpartition("=")
    match = _SIZE.fullmatch(size.replace(" ", ""))
    if not name or not match or not 0 < float(match[2] or 0) < math.inf:
        raise ValueError
    return name.strip(), float(match[1] or 0) / 100, float(match[2])


def _errors(value: str | Iterable[str] | Mapping[str, Any]) -> tuple[str, ...]:
    texts = names([f"{name}={size}" for name, size in value.items()] if isinstance(value, Mapping) else value)
    for text in texts:
        stated_error(text)
    return texts


def _correlation(value: Any) -> str | float:
    if value in ("estimated", "unknown"):
        return str(value)
    if not -1 < float(value) < 1:
        raise ValueError
    return float(value)


def _memory(value: Any) -> float:
    if not 0 <= float(value) <= 1e6:
        raise ValueError
    return float(value)


@dataclass(frozen=True, kw_only=True)
class IdentificationSettings(Settings):
    """`season` and `where` narrow the steps that are fitted and those that are scored."""

    period: str | None = setting(
        None, str, "The calibration period, such as 1952-10-01:1955-09-30. Default: the first half."
    )
    evaluate: str | None = setting(
        None,
        str,
        'The evaluation period, or "others" for every step outside calibration. Default: all that follows '
        "calibration or, if nothing does, all that precedes it.",
    )
    observe: tuple[str, ...] = setting(
        (), names, "The variables to fit. Default: each store or flux of the model that the data hold."
    )
    warm_up: int = setting(
        65, whole(0, 10**7), "How many steps at the start of the record are neither fitted nor scored."
    )
    errors: tuple[str, ...] = setting(
        (),
        _errors,
        "A standard error, such as streamflow=10%+0.05 or streamflow=0.3. Its absolute part must be above 0.",
    )
    correlation: float | Literal["estimated", "unknown"] = setting(
        "estimated",
        _correlation,
        'Between the errors of different variables: "estimated" from the residuals, "unknown" (covariance '
        "intersection), or a number between -1 and 1.",
    )
    memory: float | None = setting(
        None,
        _memory,
        "The number of steps, 0 or more, in which the correlation of errors falls by a factor e. Default: "
        "measured from the residuals, for the ranking and the uncertainties.",
    )
    members: int = setting(100, whole(10, 10_000), "The size of the ensemble, from 10 to 10,000.")
    lag: int = setting(7, whole(0, 400), "How many steps the smoother looks ahead, up to 400. 0 is the filter.")
    alternatives: int = setting(2, whole(0, 20), "How many equally good parameter sets to keep, up to 20.")
