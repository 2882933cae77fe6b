"""Which links carry information, which changed, and whether they came closer to the observations."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xarray as xr

from infocore.analyses.results import described
from infocore.analyses.scope import RUNS, Scope
from infocore.analyses.transfers import Transfer, map_transfers, too_few
from infocore.analyses.verdicts import verdicts
from infocore.errors import InputError
from infocore.information.continuous import CONSTANT
from infocore.information.resampling import Estimate
from infocore.information.significance import Outcome, q_values
from infocore.kernels import Floats
from infocore.settings.network import NetworkSettings
from infocore.study import Study

LEAST_EFFECTIVE_SAMPLES = 10


@dataclass(kw_only=True)
class _Finding:
    values: dict[str, float] = field(default_factory=dict)
    tests: dict[str, Outcome] = field(default_factory=dict)
    differences: dict[tuple[str, str], Estimate] = field(default_factory=dict)
    lag: float = np.nan
    samples: int = 0
    effective_samples: float = np.nan
    estimator: str = ""
    null: str = ""
    caveat: str = ""
    unresolved: str = ""


def compare_networks(study: Study, settings: NetworkSettings | None = None) -> xr.Dataset:
    """Transfer entropy along each link before, after and as observed, and its change, over (source, target).

    `analysed` marks the links that were estimated. `significant` and `changed` hold under false-discovery
    control; `low` and `high` bound each change by itself, at 95%. `unresolved` says why the data cannot
    settle a link, where that is so.
    """
    return compare(Scope(study, settings))


def compare(scope: Scope) -> xr.Dataset:
    findings = map_transfers(scope, _examine, label="Testing links")
    if not any(finding.values for finding in findings):
        raise InputError(f"No link has enough samples. {findings[0].unresolved} Fill gaps or widen the period.")
    alpha = scope.settings.alpha
    columns: dict[str, Any] = {run: [each.values.get(run, np.nan) for each in findings] for run in RUNS}
    columns |= _changes(findings, alpha)
    for run in RUNS:
        columns[f"{run}_p"] = np.array([each.tests[run].p if run in each.tests else np.nan for each in findings])
        columns[f"{run}_q"] = q_values(columns[f"{run}_p"])
    passed = np.any([columns[f"{run}_q"] <= alpha for run in RUNS], axis=0)
    for finding, link, significant in zip(findings, scope.links, passed, strict=True):
        finding.unresolved = finding.unresolved or _doubt(finding, significant, scope.directed(link))
    columns["significant"] = passed & np.array([not each.unresolved for each in findings])
    # Two estimates of nothing can differ surely, since the runs' ties give them different biases.
    columns["changed"] &= passed | np.array([bool(each.unresolved) or _untested(each) for each in findings])
    columns |= verdicts([each.differences for each in findings], columns["changed"], alpha)
    for name in ("lag", "samples", "effective_samples", "estimator", "caveat", "unresolved"):
        columns[name] = [getattr(each, name) for each in findings]

    floors = [test.smallest_p for each in findings for test in each.tests.values()]
    return described(
        scope.over_links(columns),
        scope.settings,
        (*RUNS, "change", "low", "high"),
        null="; ".join(dict.fromkeys(each.null for each in findings if each.null)),
        smallest_p=float(np.fmin.reduce(floors)),
        **scope.facts(),
    )


def _examine(transfer: Transfer) -> _Finding:
    if not transfer.lags:
        return _Finding(samples=transfer.frame.most_samples, unresolved=too_few(transfer.frame))
    runs, lag = transfer.runs, transfer.lag
    estimates = {run: transfer.estimate(run, lag) for run in runs if len(runs) > 1}
    pairs = (("after", "before"), ("before", "observed"), ("after", "observed"))
    return _Finding(
        values={run: transfer.value(run, lag) for run in runs},
        tests={run: transfer.test(run) for run in runs},
        differences={(a, b): estimates[a] - estimates[b] for a, b in pairs if a in runs and b in runs},
        lag=lag,
        samples=transfer.samples,
        effective_samples=transfer.effective_samples,
        estimator=str(transfer.frame.estimator),
        null=transfer.frame.calendar.null,
        caveat=transfer.caveat(lag).replace(CONSTANT, "One end is constant in a run, so no information passes there."),
    )


def _untested(finding: _Finding) -> bool:
    return all(np.isnan(test.p) for test in finding.tests.values())


def _changes(findings: list[_Finding], alpha: float) -> dict[str, Floats]:
    changes = [each.differences.get(("after", "before")) for each in findings]
    table = np.array([(each.value, *each.interval(), each.p) if each else [np.nan] * 4 for each in changes])
    columns = dict(zip(("change", "low", "high", "change_p"), table.T, strict=True))
    q = q_values(columns["change_p"])
    return {**columns, "change_q": q, "changed": q <= alpha}


def _doubt(finding: _Finding, significant: bool, directed: bool) -> str:
    """Why a link's test settles nothing, if it does not."""
    if finding.lag == 0 and not directed:
        return "At lag 0 these two have no direction. Declare the link, or name its source as a forcing."
    if significant:
        return ""
    if any(test.p == test.smallest_p for test in finding.tests.values()):
        return (
            "It beat every surrogate, but they are too few for so many links. "
            "Use more surrogates, a longer record, or fewer lags or variables."
        )
    if finding.effective_samples < LEAST_EFFECTIVE_SAMPLES:
        return "Both ends vary so slowly that the record holds too few independent samples to rule a link out."
    return ""
