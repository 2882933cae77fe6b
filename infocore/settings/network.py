"""The settings of the transfer-entropy analyses."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from infocore.information.binned import Binned
from infocore.information.catalogue import as_estimator
from infocore.information.estimator import Estimator
from infocore.settings.base import Settings, flag, names, probability, setting, whole

MOST_LAG = 1000


def _lags(value: int | str | Iterable[int]) -> tuple[int, ...]:
    lag = whole(0, MOST_LAG)
    if isinstance(value, str):
        spans = [re.split("[-:]", part, maxsplit=1) for part in value.split(",")]
        value = [step for span in spans for step in range(lag(span[0]), lag(span[-1]) + 1)]
    lags = sorted({lag(step) for step in (value if isinstance(value, Iterable) else [value])})
    if not lags:
        raise ValueError
    return tuple(lags)


def _links(value: str | Iterable[str | Sequence[str]]) -> tuple[tuple[str, str], ...]:
    links = [value] if isinstance(value, str) else value
    pairs = ([end.strip() for end in link.split("->")] if isinstance(link, str) else link for link in links)
    return tuple((str(source), str(target)) for source, target in pairs)


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(Settings):
    variables: Sequence[str] | None = setting(None, names, "The variables to analyse. Default: all.")
    lags: Sequence[int] | None = setting(
        None, _lags, f"The lags to try, in steps from 0 to {MOST_LAG}, such as 1,2,7 or 0-5. Default: 0 to 3."
    )
    estimator: Estimator = setting(
        Binned(), as_estimator, "The estimator: binned, binned:bins=6, discrete, ksg:k=4 or gaussian."
    )
    surrogates: int | None = setting(
        None,
        whole(0, 1_000_000),
        "Surrogates per link, a whole number; 0 skips the test. Default: enough for the number of links.",
    )
    early_stopping: bool = setting(
        True, flag, "Stop a link's surrogates once it is clearly not significant: true or false."
    )
    alpha: float = setting(0.05, probability, "The false discovery rate, between 0 and 1.")
    merge: int = setting(1, whole(1, 10**6), "Merge this many steps into one, to look at a coarser time scale.")
    history: int = setting(1, whole(1, 10), "How many steps of the target's own past to condition on, 1 to 10.")
    increments: bool = setting(True, flag, "Estimate a store by its increment, which is far sharper: true or false.")
    given: Sequence[str] = setting((), names, "Variables to condition every link on.")
    direct: bool = setting(False, flag, "Condition each link on its target's other parents: true or false.")
    block: int | None = setting(
        None, whole(1, 10**7), "Steps per block of an interval. Default: blocks that each span the seasons."
    )
    only_links: Sequence[tuple[str, str]] | None = setting(
        None, _links, 'Analyse only these of the links, each written as "rain -> soil". Default: all.'
    )
    by: str | None = setting(
        None, str, "The parts in which a report repeats the network: season, window, regime:VARIABLE or step."
    )
    examined: int | None = setting(
        None,
        whole(0, 10**5),
        "How many of the leading changes to repeat under other choices. Default: up to 20, fewer in a long record.",
    )
