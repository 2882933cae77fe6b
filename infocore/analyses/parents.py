"""Each variable's parents, as declared or as the data show them, and what each link is conditioned on."""

from collections.abc import Iterable, Sequence

import numpy as np

from infocore.analyses.frames import Term, delayed
from infocore.analyses.scope import Link, Scope
from infocore.errors import InputError
from infocore.information import smooth
from infocore.information.selection import select
from infocore.kernels import Ints
from infocore.work import map_parallel

MOST_ROWS = 20_000
"""Regressions look at no more steps than this."""


def thinned(rows: Ints, seed: int) -> Ints:
    """At most MOST_ROWS of the rows, drawn by chance, since every n-th could fall at one time of day."""
    if rows.size <= MOST_ROWS:
        return rows
    return np.sort(np.random.default_rng([seed, 4]).choice(rows, MOST_ROWS, replace=False))


def parents_of(scope: Scope, targets: Iterable[str], most: int = 12) -> dict[str, tuple[Term, ...]]:
    """The terms that help to predict each target: up to `most` from each run.

    Declared parents count at lags 0 and 1 in any case, and only they are tried at other lags. Without declared
    links, lag 0 is tried for forcings alone; otherwise a variable's children would pass for its parents.
    """
    targets = list(dict.fromkeys(targets))
    found = map_parallel(lambda target: _search(scope, target, most), targets, "Finding parents")
    return dict(zip(targets, found, strict=True))


def conditions_of(scope: Scope, links: Sequence[Link]) -> dict[Link, tuple[Term, ...]]:
    """What each link is conditioned on, besides its target's past."""
    settings = scope.settings
    chosen = [Term(name, lag) for name in settings.given for lag in _lags_into(scope, name)]
    parents = parents_of(scope, (link.target for link in links)) if settings.direct else {}
    conditions = {}
    for link in links:
        terms = {term for term in (*chosen, *parents.get(link.target, ())) if term.variable not in link}
        run = scope.runs_of(link)[0]
        if absent := [name for name, _ in terms if scope.series(run, name) is None]:
            raise InputError(
                f"{link.source} -> {link.target} cannot be conditioned on {absent[0]}, which the run {run} lacks. "
                "Condition on variables that the model's runs have."
            )
        conditions[link] = tuple(sorted(terms))
    return conditions


def _lags_into(scope: Scope, name: str) -> tuple[int, ...]:
    """A chosen variable may act at any lag that a link may, and on the source one step before that."""
    lags = scope.lags(Link(name, ""))
    return (*lags, max(lags) + 1)


def _search(scope: Scope, target: str, most: int) -> tuple[Term, ...]:
    runs = scope.runs_of([target])
    runs = [run for run in runs if run != "observed"] or runs
    if (links := scope.study.links) is None:
        sources, certain = sorted(name for name in scope.variables if name != target), []
    else:
        sources = sorted(source for source, end in links if end == target)
        certain = [Term(name, lag) for name in sources for lag in (0, 1)]
    sources = [name for name in sources if all(scope.series(run, name) is not None for run in runs)]
    forced = [Term(target, lag) for lag in range(1, scope.settings.history + 1)]
    forced += [term for term in certain if term.variable in sources]
    terms = [Term(name, lag) for name in sources for lag in scope.lags(Link(name, target))]
    terms = list(dict.fromkeys([*forced, *terms]))
    found = set(certain)
    for run in runs:
        values = scope.values[run][target]
        known = ~np.isnan(values + delayed(values, 1, np.nan))
        rows = thinned(np.flatnonzero(scope.steps & known), scope.settings.seed)
        curves = [smooth.curve(delayed(scope.series(run, name), lag, np.nan)[rows]) for name, lag in terms]
        found.update(terms[index] for index in select(values[rows], curves, len(forced), most))
    return tuple(sorted(found))
