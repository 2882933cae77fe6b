"""Exports of missing information."""

import pandas as pd
from matplotlib.figure import Figure

from infocore.analyses.missing_curves import training_curve
from infocore.analyses.missing_words import CAVEATS
from infocore.figures.export import FORMATS
from infocore.figures.missing import budget_figure
from infocore.figures.missing_curves import training_figure
from infocore.report.exports.base import Export, Presentation, of_figure, of_table
from infocore.report.findings import Findings


def _missing(findings: Findings, shown: Presentation) -> pd.DataFrame:
    assert findings.missing is not None
    return findings.missing.to_dataframe(["run", "variable"]).reset_index()


def _budget(findings: Findings, shown: Presentation) -> Figure:
    assert findings.missing is not None
    return budget_figure(findings.missing)


def _budget_caption(findings: Findings, shown: Presentation) -> str:
    return f"What each run captures of the observations, and what it misses. {CAVEATS}"


def _training(findings: Findings, shown: Presentation) -> Figure:
    curve = training_curve(findings.study, findings.scored_variable(shown.link), findings.missing_settings)
    return training_figure(curve, shown.width)


def _training_caption(findings: Findings, shown: Presentation) -> str:
    return (
        "The information that the benchmark captures against the amount of training data, and that of each "
        "run. The gap from a run up to the out-of-sample curve is its missing information."
    )


def _is_scored(findings: Findings, shown: Presentation) -> bool:
    return findings.missing is not None


EXPORTS = (
    Export("budget", "Information budget", FORMATS, of_figure(_budget), _is_scored, _budget_caption),
    Export(
        "training",
        "Missing information by training size",
        FORMATS,
        of_figure(_training),
        _is_scored,
        _training_caption,
    ),
    Export("missing", "Table of missing information", ("csv",), of_table(_missing), _is_scored),
)
