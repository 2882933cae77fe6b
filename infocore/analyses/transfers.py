"""The transfer entropy along links: its value without bias, its interval and its test."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from infocore.analyses.frames import Frame, Term
from infocore.analyses.parents import conditions_of
from infocore.analyses.scope import LEAST_SAMPLES, Link, Scope
from infocore.information.resampling import Estimate
from infocore.information.significance import Outcome, Surrogates, Trial, confirmed, effective_samples, shift_test
from infocore.kernels import Floats
from infocore.work import checkpoint, map_parallel

Result = TypeVar("Result")

MOST_DEFAULT_SURROGATES = 9999
_WORTH_CONFIRMING = 0.1


class _AtLag(NamedTuple):
    trial: Trial
    surrogates: Surrogates
    value: float
    chance: Floats
    caveat: str


class Transfer:
    """One link in the runs that have it, on the same rows, with the same bins and lags."""

    def __init__(self, frame: Frame, link: Link) -> None:
        self.frame, self.link = frame, link
        self.runs, self.lags = frame.runs, list(frame.rows)
        self._at: dict[tuple[str, int], _AtLag] = {}

    @cached_property
    def lag(self) -> int:
        return max(self.lags, key=self.strength)

    def strength(self, lag: int) -> float:
        """The information at a lag, over the model's runs alike."""
        runs = [run for run in self.runs if run != "observed"] or self.runs
        return round(sum(self.value(run, lag) for run in runs), 12)

    @property
    def samples(self) -> int:
        return self.frame.rows[self.lag].size

    @property
    def effective_samples(self) -> int:
        memories = (
            (
                self.frame.persistence(run, self.link.source, False),
                self.frame.persistence(run, self.link.target, True),
            )
            for run in self.runs
        )
        return min(effective_samples(self.samples, *memory) for memory in memories)

    def caveat(self, lag: int) -> str:
        return max(self._prepared(run, lag).caveat for run in self.runs)

    def value(self, run: str, lag: int) -> float:
        """The transfer entropy less its bias, which is the mean over surrogates."""
        return self._prepared(run, lag).value

    def estimate(self, run: str, lag: int) -> Estimate:
        (source, target, given), _, value, chance, _ = self._prepared(run, lag)
        blocks = self.frame.blocks(lag)
        if not blocks.any():
            return Estimate(value, np.zeros(1), chance)
        estimator = self.frame.estimator
        left_out = estimator.left_out_afresh(self.frame.unprepared(run, self.link, lag), blocks)
        if left_out is None:
            left_out = estimator.left_out_information([source], target, given, blocks)
        return Estimate(value, left_out, chance)

    def threshold(self, run: str, lag: int) -> float:
        """What chance alone exceeds once in twenty times, on the scale of `value`."""
        chance = self._prepared(run, lag).chance
        return float(chance.max() - chance.mean())

    def local(self, run: str, lag: int) -> Floats:
        """Each row's share of `value`."""
        (source, target, given), _, _, chance, _ = self._prepared(run, lag)
        return self.frame.estimator.local_information([source], target, given) - chance.mean()

    def test(self, run: str) -> Outcome:
        scope = self.frame.scope
        lags = [self._prepared(run, lag) for lag in self.lags]
        value = max(lag.value + lag.chance.mean() for lag in lags)
        surrogates = [lag.surrogates for lag in lags]
        outcome = shift_test(surrogates, value, surrogates_wanted(scope), scope.settings.early_stopping)
        if self.frame.conditions or not outcome.p <= _WORTH_CONFIRMING:
            return outcome
        # What a seasonal series drives also tells its weather from its season, which would pass for a link back.
        trials = (self.frame.anomalies(run, self.link, lag) for lag in self.lags)
        return confirmed(outcome, [Surrogates(self.frame.estimator, trial) for trial in trials])

    def _prepared(self, run: str, lag: int) -> _AtLag:
        if (run, lag) not in self._at:
            estimator = self.frame.estimator
            trial, stand_in = self.frame.trials(run, self.link, lag)
            surrogates = Surrogates(estimator, stand_in)
            value, caveat = estimator.information([trial.source], trial.target, trial.given)
            chance = surrogates.draw()[1]
            self._at[run, lag] = _AtLag(trial, surrogates, value - float(chance.mean()), chance, caveat)
        return self._at[run, lag]


def surrogates_wanted(scope: Scope) -> int:
    """The setting, or enough for a single true link to pass false-discovery control."""
    settings = scope.settings
    if settings.surrogates is not None:
        return settings.surrogates
    needed = math.ceil(len(scope.links) / settings.alpha)
    return min(max(needed, settings.estimator.least_surrogates), MOST_DEFAULT_SURROGATES)


def too_few(frame: Frame) -> str:
    return f"Only {frame.most_samples} steps have all that this link needs, and it takes {LEAST_SAMPLES}."


def map_transfers(
    scope: Scope,
    function: Callable[[Transfer], Result],
    links: Sequence[Link] | None = None,
    label: str | None = None,
) -> list[Result]:
    """`function` of each link's transfer, on all cores. A transfer with too few samples has no `lags`."""
    links = scope.links if links is None else links
    conditions = conditions_of(scope, links)
    done = count()
    results: dict[Link, Result] = {}

    def through(members: list[Link]) -> None:
        frame = _frame(scope, members[0], conditions[members[0]])
        if frame.rows and len(members) > 1 and not frame.conditions:
            ends = [(frame.source, link.source) for link in members] + [(frame.target, link.target) for link in members]
            todo = [(prepare, run, name) for prepare, name in dict.fromkeys(ends) for run in frame.runs]
            map_parallel(lambda job: job[0](*job[1:]), todo)

        def one(link: Link) -> None:
            results[link] = function(Transfer(frame, link))
            checkpoint(label, next(done) / len(links))

        map_parallel(one, members)

    checkpoint(label, 0.0)
    map_parallel(through, _sharing_rows(scope, links, conditions))
    return [results[link] for link in links]


def _frame(scope: Scope, link: Link, conditions: tuple[Term, ...]) -> Frame:
    runs = _runs(scope, link, conditions)
    frame = Frame(scope, runs, link, scope.lags(link), conditions)
    if frame.rows or runs[-1] != "observed" or len(runs) == 1:
        return frame
    # Sparse observations must not take the comparison of the model's runs down with them.
    return Frame(scope, runs[:-1], link, scope.lags(link), conditions)


def _runs(scope: Scope, link: Link, conditions: tuple[Term, ...]) -> list[str]:
    return [run for run in scope.runs_of(link) if all(scope.series(run, name) is not None for name, _ in conditions)]


def _sharing_rows(
    scope: Scope, links: Sequence[Link], conditions: Mapping[Link, tuple[Term, ...]]
) -> Iterable[list[Link]]:
    patterns: dict[bytes, int] = {}
    gaps = {
        (run, name): patterns.setdefault(np.packbits(np.isnan(scope.values[run][name])).tobytes(), len(patterns))
        for name in {name for link in links for name in link}
        for run in scope.runs_of([name])
    }
    groups: dict[Hashable, list[Link]] = defaultdict(list)
    for link in links:
        ends = tuple((run, gaps[run, link.source], gaps[run, link.target]) for run in scope.runs_of(link))
        groups[ends, scope.lags(link), conditions[link]].append(link)
    return groups.values()
