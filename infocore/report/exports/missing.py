"""Exports of missing information."""

import pandas as pd
from matplotlib.figure import Figure

from infocore.analyses.conditions import can_seek_conditions, compared_conditions, rule_sentences
from infocore.analyses.missing_case import brought
from infocore.analyses.missing_curves import possible_curves, training_curve
from infocore.analyses.missing_words import CAVEATS, PRIORS_MEANING, RULES_MEANING
from infocore.analyses.priors import model_information, model_information_curve, prior_verdicts
from infocore.figures.conditions import conditions_figure
from infocore.figures.export import FORMATS
from infocore.figures.missing import budget_figure, priors_figure
from infocore.figures.missing_curves import curves_figure, training_figure
from infocore.report.exports.base import Export, Presentation, of_figure, of_table
from infocore.report.findings import Findings
from infocore.settings.missing import MissingSettings
from infocore.study import Study

_CURVE_COLUMNS = ["missing", "low", "high", "captured", "benchmark", "improvable", "samples"]


def _subject(findings: Findings, shown: Presentation) -> tuple[Study, str | None, MissingSettings]:
    """The arguments of an analysis of the observed variable that the selected link feeds."""
    return findings.study, findings.scored_variable(shown.link), findings.missing_settings


def _missing(findings: Findings, shown: Presentation) -> pd.DataFrame:
    assert findings.missing is not None
    return findings.missing.to_dataframe(["run", "variable"]).reset_index()


def _budget(findings: Findings, shown: Presentation) -> Figure:
    assert findings.missing is not None
    return budget_figure(findings.missing, shown.width)


def _budget_caption(findings: Findings, shown: Presentation) -> str:
    return f"What each run captures of the observations, and what it misses. {CAVEATS}"


def _training(findings: Findings, shown: Presentation) -> Figure:
    return training_figure(training_curve(*_subject(findings, shown)), shown.width)


def _training_caption(findings: Findings, shown: Presentation) -> str:
    return (
        "The information that the benchmark captures against the amount of training data, and that of each "
        "run. The gap from a run up to the out-of-sample curve is its missing information."
    )


def _curves(findings: Findings, shown: Presentation) -> Figure:
    return curves_figure(possible_curves(*_subject(findings, shown)), shown.width)


def _curves_caption(findings: Findings, shown: Presentation) -> str:
    return (
        "Missing information against what the benchmark is given, and in each part of the record, with "
        f"{100 * (1 - findings.missing_settings.alpha):.4g}% intervals. Below zero, the run beats the benchmark."
    )


def _curve_points(findings: Findings, shown: Presentation) -> pd.DataFrame:
    tables = []
    for curve in possible_curves(*_subject(findings, shown)):
        dimension = curve.attrs["dimension"]
        table = curve.to_dataframe(["run", dimension]).reset_index()
        point = table["period" if dimension == "time" else dimension]
        tables.append(table.assign(variable=curve.attrs["variable"], against=dimension, point=point.astype(object)))
    return pd.concat(tables)[["variable", "run", "run_label", "against", "point", *_CURVE_COLUMNS]]


def _conditions(findings: Findings, shown: Presentation) -> Figure:
    return conditions_figure(compared_conditions(*_subject(findings, shown)), shown.width)


def _conditions_caption(findings: Findings, shown: Presentation) -> str:
    results = compared_conditions(*_subject(findings, shown))
    return " ".join([RULES_MEANING, *(sentence for result in results for sentence in rule_sentences(result))])


def _rules(findings: Findings, shown: Presentation) -> pd.DataFrame:
    tables = [
        result.to_dataframe().assign(**{name: result.attrs[name] for name in ("variable", "run", "run_label")})
        for result in compared_conditions(*_subject(findings, shown))
    ]
    return pd.concat(tables).reset_index()


def _priors(findings: Findings, shown: Presentation) -> Figure:
    return priors_figure(model_information_curve(*_subject(findings, shown)), shown.width)


def _priors_caption(findings: Findings, shown: Presentation) -> str:
    return " ".join([PRIORS_MEANING, *prior_verdicts(model_information(*_subject(findings, shown)))])


def _prior_totals(findings: Findings, shown: Presentation) -> pd.DataFrame:
    result = model_information(*_subject(findings, shown))
    return result.to_dataframe(["run", "prior"]).reset_index().assign(variable=result.attrs["variable"])


def _is_scored(findings: Findings, shown: Presentation) -> bool:
    return findings.missing is not None


def _is_fitted(findings: Findings, shown: Presentation) -> bool:
    return _is_scored(findings, shown) and not brought(findings.missing_settings)


def _has_rules(findings: Findings, shown: Presentation) -> bool:
    return _is_scored(findings, shown) and can_seek_conditions(*_subject(findings, shown))


def _has_priors(findings: Findings, shown: Presentation) -> bool:
    return _is_scored(findings, shown) and bool(findings.missing_settings.priors)


EXPORTS = (
    Export("budget", "Information budget", FORMATS, of_figure(_budget), _is_scored, _budget_caption),
    Export(
        "training", "Missing information by training size", FORMATS, of_figure(_training), _is_fitted, _training_caption
    ),
    Export("curves", "Curves of missing information", FORMATS, of_figure(_curves), _is_scored, _curves_caption),
    Export("conditions", "Conditions of failure", FORMATS, of_figure(_conditions), _has_rules, _conditions_caption),
    Export("priors", "Information beyond the priors", FORMATS, of_figure(_priors), _has_priors, _priors_caption),
    Export("missing", "Table of missing information", ("csv",), of_table(_missing), _is_scored),
    Export("curve_points", "Table of the curves' points", ("csv",), of_table(_curve_points), _is_scored),
    Export("condition_rules", "Table of the conditions", ("csv",), of_table(_rules), _has_rules),
    Export("prior_totals", "Table of the priors", ("csv",), of_table(_prior_totals), _has_priors),
)
