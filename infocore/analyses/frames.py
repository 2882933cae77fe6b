"""The rows that a link is estimated on, and the prepared series that links on the same rows share."""

from collections.abc import Callable, Hashable
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np

from infocore.analyses.scope import LEAST_SAMPLES, Link, Scope
from infocore.information import smooth
from infocore.information.estimator import Columns, Series
from infocore.information.resampling import renumbered, time_blocks
from infocore.information.samples import prepare_at
from infocore.information.seasons import Calendar
from infocore.information.significance import Trial, persistence
from infocore.kernels import Flags, Floats, Ints

Value = TypeVar("Value")


class Term(NamedTuple):
    """A variable, so many steps before the target."""

    variable: str
    lag: int


def delayed(values: Any, lag: int, blank: Any) -> Any:
    """values[t - lag] at t."""
    moved = np.full_like(values, blank)
    moved[lag:] = values[: max(values.size - lag, 0)]
    return moved


def increments(values: Floats) -> Floats:
    """values[t] - values[t - 1], counted in tiny parts of the range.

    Steps that are equal but for rounding then stay equal, whatever the units.
    """
    return np.rint((values - delayed(values, 1, np.nan)) / ((np.nanmax(values) - np.nanmin(values)) or 1.0) * 2.0**32)


def future_of(scope: Scope, run: str, name: str) -> Floats:
    """What stands for a target: itself, or a store's increment, which given its past holds the same."""
    values = scope.values[run][name]
    stepwise = scope.settings.increments and scope.settings.estimator.takes_increments
    return increments(values) if stepwise and scope.role(name) == "store" else values


def _stand_in_at(calendar: Calendar, used: Flags, values: Floats, prepared: Series, seed: int) -> Series:
    stand_in = np.zeros_like(prepared)
    stand_in[used] = calendar.stand_in(values[used], prepared[used], seed)
    return stand_in


class Frame:
    """Links whose sources have the same gaps, and whose targets do, in the same runs.

    Every run is estimated on the same rows: those where the target, its past and the `conditions` are known in
    all of them, and the source at the lag in question.
    """

    def __init__(
        self, scope: Scope, runs: list[str], link: Link, lags: tuple[int, ...], conditions: tuple[Term, ...]
    ) -> None:
        self.scope, self.runs, self.conditions = scope, runs, conditions
        self._past = range(1, scope.settings.history + 1)
        usable = scope.steps.copy()
        for name, lag in [*(Term(link.target, lag) for lag in (0, *self._past)), *conditions]:
            usable &= delayed(self._known(name), lag, False)
        known = self._known(link.source)
        rows = {lag: np.flatnonzero(usable & delayed(known, lag, False)) for lag in lags}
        self.most_samples = max(each.size for each in rows.values())
        self.rows = {lag: each for lag, each in rows.items() if each.size >= LEAST_SAMPLES}

        self._targets, self._sources = np.zeros_like(usable), np.zeros_like(usable)
        for lag, each in self.rows.items():
            self._targets[each] = self._sources[each - lag] = True
        estimator = scope.settings.estimator
        self._reduced = bool(conditions) and not estimator.takes_many_conditions
        dimensions = 3 if self._reduced else 2 + len(self._past) + len(conditions)
        self.estimator = estimator.sized(self.most_samples, dimensions)
        self._kept: dict[Hashable, Any] = {}

    def trials(self, run: str, link: Link, lag: int) -> tuple[Trial, Trial]:
        """The link's own trial, and the one with the source's stand-in."""
        if self._reduced:
            return self._reduced_trials(run, link, lag)
        now, then = self._at(lag, 0), self._at(lag, lag)
        future, given = self.target(run, link.target)
        sides = [future[now]], [column[now] for column in given]
        source, stand_in = self.source(run, link.source)
        return Trial(source[then], *sides), Trial(stand_in[then], *sides)

    def unprepared(self, run: str, link: Link, lag: int) -> list[Columns]:
        """The three sides of the link's own trial, before they are prepared."""
        if self._reduced:
            return self._reduced_sides(run, link, lag)
        now, source = self._at(lag, 0), self.scope.values[run][link.source][self._at(lag, lag)]
        future, given = future_of(self.scope, run, link.target), self._given(run, link.target)
        return [[np.ascontiguousarray(source)], [future[now]], [each[now] for each in given]]

    def anomalies(self, run: str, link: Link, lag: int) -> Trial:
        """The trial with stand-ins at both ends, so with no calendar in the target and its past either."""

        def make() -> list[Series]:
            calendar = Calendar(np.flatnonzero(self._targets), self.scope.cycles.day, self.scope.cycles.year)
            future, given = self.target(run, link.target)
            values = [future_of(self.scope, run, link.target), *self._given(run, link.target)]
            seeds = count(self.scope.seed(link.target) + (1 << 96))
            pairs = zip(values, [future, *given], seeds, strict=False)
            return [_stand_in_at(calendar, self._targets, *each) for each in pairs]

        future, *given = (each[self._at(lag, 0)] for each in self._once(("anomalies", run, link.target), make))
        return Trial(self.source(run, link.source)[1][self._at(lag, lag)], [future], given)

    def blocks(self, lag: int) -> Ints:
        def make() -> Ints:
            return renumbered(time_blocks(self.rows[lag], self.scope.cycles.year, self.scope.settings.block))

        return self._once(("blocks", lag), make)

    def persistence(self, run: str, name: str, as_target: bool) -> float:
        def make() -> float:
            values = future_of(self.scope, run, name) if as_target else self.scope.values[run][name]
            return persistence(np.where(self._targets if as_target else self._sources, values, np.nan))

        return self._once(("persistence", run, name, as_target), make)

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(np.flatnonzero(self._sources), self.scope.cycles.day, self.scope.cycles.year)

    def source(self, run: str, name: str) -> tuple[Series, Series]:
        """A source and its stand-in, prepared, on the whole time axis."""

        def make() -> tuple[Series, Series]:
            values, seed = self.scope.values[run][name], self.scope.seed(name)
            prepared = prepare_at(self.estimator, values, self._sources, seed)
            return prepared, _stand_in_at(self.calendar, self._sources, values, prepared, seed)

        return self._once(("source", run, name), make)

    def target(self, run: str, name: str) -> tuple[Series, Columns]:
        """A target and all that it is conditioned on, prepared, on the whole time axis."""

        def make() -> tuple[Series, Columns]:
            seed = self.scope.seed(name)
            future, *given = (
                prepare_at(self.estimator, values, self._targets, seed + (part + 1 << 64))
                for part, values in enumerate([future_of(self.scope, run, name), *self._given(run, name)])
            )
            return future, given

        return self._once(("target", run, name), make)

    def _reduced_sides(self, run: str, link: Link, lag: int) -> list[Columns]:
        """Both ends less what the conditions explain of them, given the target's fitted value.

        Taking a function of the conditions from either end leaves the conditional information as it is. Only
        the last step, one fitted value in place of all the conditions, is an approximation.
        """
        rows, values = self.rows[lag], self.scope.values[run]
        ends = np.array([values[link.source][rows - lag], values[link.target][rows]])
        ends -= ends[:, :1].copy()
        fitted = smooth.explained(smooth.surface([each[rows] for each in self._given(run, link.target)]), ends)
        return [[each] for each in (*(ends - fitted), fitted[1])]

    def _reduced_trials(self, run: str, link: Link, lag: int) -> tuple[Trial, Trial]:
        sides = self._reduced_sides(run, link, lag)
        source, future, given = (self.estimator.prepare(side[0]) for side in sides)
        calendar = Calendar(self.rows[lag], self.scope.cycles.day, self.scope.cycles.year)
        stand_in = calendar.stand_in(sides[0][0], source, self.scope.seed(link.source))
        return Trial(source, [future], [given]), Trial(stand_in, [future], [given])

    def _given(self, run: str, target: str) -> list[Floats]:
        terms = [*(Term(target, lag) for lag in self._past), *self.conditions]
        return [delayed(self.scope.series(run, name), lag, np.nan) for name, lag in terms]

    def _known(self, name: str) -> Flags:
        return ~np.any([np.isnan(self.scope.series(run, name)) for run in self.runs], axis=0)  # type: ignore[arg-type]

    def _at(self, lag: int, back: int) -> Ints | slice:
        """The rows of a lag, `back` steps earlier: a slice where they are unbroken, so that nothing is copied."""
        rows = self.rows[lag]
        unbroken = rows[-1] - rows[0] + 1 == rows.size
        return slice(rows[0] - back, rows[-1] + 1 - back) if unbroken else rows - back

    def _once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]
