"""Exports of the series on show, their skill, and what was read."""

from dataclasses import asdict

import pandas as pd
from matplotlib.figure import Figure

from infocore.figures.export import FORMATS
from infocore.figures.series import Stack, stack_figure, variable_stack
from infocore.report.exports.base import Export, Presentation, of_figure, of_table
from infocore.report.findings import Findings
from infocore.report.series import PEAKS_KEY, shown_skill, shown_variables, span_words
from infocore.study.inventory import inventory


def _stack(findings: Findings, shown: Presentation) -> Stack:
    names = shown_variables(findings.study, shown.display, shown.link)
    return variable_stack(findings.study, names, findings.network_settings)


def _series(findings: Findings, shown: Presentation) -> Figure:
    return stack_figure(_stack(findings, shown), shown.display.span, findings.study.run_labels, shown.width)


def _caption(findings: Findings, shown: Presentation) -> str:
    stack = _stack(findings, shown)
    names = " and ".join(track.title for track in stack.tracks)
    return f"{names} in each run, from {span_words(stack, shown.display.span)}. {PEAKS_KEY}"


def _skill(findings: Findings, shown: Presentation) -> pd.DataFrame:
    study = findings.study
    variable = shown_variables(study, shown.display, shown.link)[-1]
    skill = shown_skill(study, variable, _stack(findings, shown), shown.display.span)
    table = skill.to_dataframe(["part", "run"]).reset_index()
    return table.assign(**skill.attrs, run=table["run"].map(study.run_labels))[[*skill.attrs, *table]]


def _variables(findings: Findings, shown: Presentation) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, inventory(findings.study, 1).entries)).drop(columns="sparkline")


EXPORTS = (
    Export("series", "Series", FORMATS, of_figure(_series), caption=_caption),
    Export("series_skill", "Table of the series' skill", ("csv",), of_table(_skill)),
    Export("variables", "Table of the data", ("csv",), of_table(_variables)),
)
