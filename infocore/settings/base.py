"""What all settings share: the steps that an analysis looks at, and conversion from and to plain values."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from infocore import timeaxis
from infocore.errors import InputError, unknown

_CONDITION = re.compile(r"(.+?)\s*(<=|>=|<|>)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(%?)", re.IGNORECASE)
_COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


def setting(default: Any, convert: Callable[[Any], Any], help: str) -> Any:
    """A field of a settings class.

    `convert` takes the value as Python, TOML or command-line text gives it and returns its hashable,
    checked form. It raises ValueError or TypeError on a value that it cannot take.
    """
    return dataclasses.field(default=default, metadata={"convert": convert, "help": help})


def whole(least: int, most: int) -> Callable[[Any], int]:
    def convert(value: Any) -> int:
        if isinstance(value, bool) or not least <= float(value) <= most or float(value) % 1:
            raise ValueError
        return int(float(value))

    return convert


def probability(value: Any) -> float:
    if not 0 < float(value) < 1:
        raise ValueError
    return float(value)


def flag(value: Any) -> bool:
    return bool(("false", "true").index(str(value).lower()))


def names(value: str | Iterable[str]) -> tuple[str, ...]:
    """Several names. One piece of text is one name, because names may hold commas."""
    return (value,) if isinstance(value, str) else tuple(dict.fromkeys(str(name) for name in value))


def _season(value: Any) -> str:
    timeaxis.season_months(str(value))
    return str(value)


def _conditions(value: str | Iterable[str]) -> tuple[str, ...]:
    conditions = tuple(text.strip() for text in names(value))
    if not all(_CONDITION.fullmatch(text) for text in conditions):
        raise ValueError
    return conditions


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The fields that every analysis has. Instances are checked, hashable and comparable."""

    period: str | None = setting(None, str, "Only the steps in START:END, such as 1955-10-01:1962-09-30.")
    season: str | None = setting(None, _season, "Only these months, such as DJF or oct-mar.")
    where: Sequence[str] = setting(
        (),
        _conditions,
        'Only the steps that meet conditions such as "rain > 30" or "soil <= 25%" (a percentile).',
    )
    seed: int = setting(0, whole(0, 2**32 - 1), "The seed of every random draw, a whole number of 0 or more.")

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is None and field.default is None:
                continue
            try:
                object.__setattr__(self, field.name, field.metadata["convert"](value))
            except InputError:
                raise
            except (ValueError, TypeError):
                raise InputError(f"{field.name} cannot be {value!r}. {field.metadata['help']}") from None

    def updated(self, values: Mapping[str, Any]) -> Self:
        """These settings with `values` in place. An unknown key is an error."""
        known = [field.name for field in dataclasses.fields(self)]
        for key in values:
            if key not in known:
                raise unknown("setting", key, known)
        return dataclasses.replace(self, **values)

    def plain(self) -> dict[str, Any]:
        """The fields that are set, as JSON and TOML can hold them and `updated` reads them."""
        values = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {name: _plain(value) for name, value in values.items() if value is not None}

    def steps(self, runs: Iterable[xr.Dataset]) -> NDArray[np.bool_]:
        """Which steps pass the period, the season and the conditions.

        The `runs` share one time axis. A condition is judged on the first run that has its variable, so
        that all runs keep the same steps.
        """
        runs = list(runs)
        time = runs[0]["time"]
        keep = np.ones(time.size, bool)
        if self.period:
            keep &= timeaxis.in_period(time, self.period)
        if self.season:
            keep &= timeaxis.in_season(time, self.season)
        for condition in self.where:
            keep &= _meets(condition, runs)
        return keep


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value if isinstance(value, bool | int | float) else str(value)


def _meets(condition: str, runs: list[xr.Dataset]) -> NDArray[np.bool_]:
    name, comparison, number, percent = _CONDITION.findall(condition)[0]
    values = next((run[name].values for run in runs if name in run.data_vars), None)
    if values is None:
        raise unknown("variable", name, dict.fromkeys(key for run in runs for key in run.data_vars))
    limit = float(number)
    if percent:
        if not 0 <= limit <= 100:
            raise InputError(f"The percentile in {condition!r} must lie between 0% and 100%.")
        limit = float(np.nanpercentile(values, limit))
    return _COMPARISONS[comparison](values, limit)
