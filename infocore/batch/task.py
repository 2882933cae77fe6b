"""One site's analysis, as a worker does it. A worker reads the site's files and writes none."""

import io
import json
import tomllib
import traceback
import zipfile
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from infocore.batch.attributes import constants
from infocore.batch.fingerprints import fingerprint
from infocore.errors import InputError
from infocore.figures.display import default_display, first_link, labels, link_table
from infocore.io.recipe import Recipe
from infocore.io.study_file import study_toml
from infocore.report.bundle import report_archive
from infocore.report.exports import EXPORTS, Presentation
from infocore.report.findings import Findings, analyse
from infocore.study import Study
from infocore.version import __version__
from infocore.work import Monitor, map_parallel, monitored

TABLES = ("links", "changes", "missing")
# The tables of a site's summary, with the type of each column.
COLUMNS: dict[str, dict[str, type]] = {
    "links": {"source": str, "target": str, "change": float}
    | dict.fromkeys(("changed", "tested", "significant", "unresolved"), bool)
    | {"stated": str, "verdict": str},
    "rules": {"variable": str, "score": float, "changed": bool, "unresolved": bool},
    "missing": {"run": str, "variable": str, "missing": float, "improvable": bool, "nse": float},
}


@dataclass(frozen=True, kw_only=True)
class Task:
    folder: str
    recipe: Recipe
    report: bool
    known: str  # the fingerprint of the stored result, if there is one
    threads: int = 1
    version: str = field(default_factory=lambda: __version__)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """A problem, or a fingerprint with the results. These are absent if the fingerprint is the known one."""

    problem: str = ""
    fingerprint: str = ""
    unobserved: bool = False  # the observations are all gaps here, and were left out
    constants: dict[str, float | str] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    summary: dict[str, Any] = field(default_factory=dict)


def perform(task: Task) -> Outcome:
    if task.version != __version__:
        raise InputError(f"A worker has infocore {__version__}, and this machine has {task.version}.")
    try:
        with monitored(Monitor(threads=task.threads)):
            return map_parallel(_outcome, [task])[0]  # which holds linear algebra to one thread throughout
    except InputError as error:
        return Outcome(problem=str(error))
    except MemoryError:
        return Outcome(problem="It needs more memory than there is. Use fewer workers, or read fewer variables.")
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Outcome(problem=f"infocore failed here ({type(error).__name__} in {place.name}: {error}).")


def _outcome(task: Task) -> Outcome:
    study = _built(task.recipe)
    unobserved = study.runs.keys() != task.recipe.runs.keys()
    read = Outcome(fingerprint=fingerprint(study), unobserved=unobserved, constants=constants(study.sources.values()))
    if read.fingerprint == task.known:
        return read
    findings = _analysed(study, task.report)
    display = default_display(study, findings.comparison)
    shown = Presentation(display=display, link=first_link(findings.comparison, display))
    if task.report:
        with zipfile.ZipFile(io.BytesIO(report_archive(findings, shown))) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    else:
        tables = (export for export in EXPORTS if export.name in TABLES and export.offered(findings, shown))
        files = {f"{export.name}.csv": export.content(findings, shown, ["csv"])[0] for export in tables}
    summary = _summary(findings)
    summary["skipped"][:0] = ["The observations have no values at this site."] * unobserved
    return replace(read, files=files, summary=summary)


def _built(recipe: Recipe) -> Study:
    """The study, without its observations if they are all gaps, as at an ungauged site in a file of many."""
    try:
        return recipe.build()
    except InputError as error:
        observed = recipe.runs.get("observed")
        blank = observed and str(error).startswith(f"{observed.shown} has no series") and ": no values" in str(error)
        if not blank or len(recipe.runs) == 1:
            raise
    return recipe.without("observed").build()


def _analysed(study: Study, report: bool) -> Findings:
    # Only a report shows the changes under other choices, which cost more than all the rest.
    return analyse(study, study.network if report else replace(study.network, examined=0), study.missing)


def _summary(findings: Findings) -> dict[str, Any]:
    """What the view across sites needs."""
    study, links = findings.study, link_table(findings.comparison)
    links["tested"] = links[["before_q", "after_q", "observed_q"]].notna().any(axis=1)
    links["stated"] = links["after_stated" if "after" in study.runs else "before_stated"]
    links["unresolved"] = links["unresolved"] != ""
    rules, missing = pd.DataFrame(), pd.DataFrame()
    skipped = [findings.skipped]
    if findings.origins is not None:
        rules = findings.origins.to_dataframe().query("role != 'forcing'").reset_index()
        rules["unresolved"] = rules["unresolved"] != ""
    elif findings.paired:
        skipped.append(f"Where the change starts is unresolved. {findings.no_origins}")
    else:
        skipped.append("Changes need two runs of the model, before and after.")
    if findings.missing is not None:
        missing = findings.missing.to_dataframe(["run", "variable"]).reset_index().dropna(subset="missing")
        skipped += findings.missing.attrs["notes"].splitlines()
    chosen = tomllib.loads(study_toml(study))  # which leaves out the settings that are at their defaults
    return {
        "labels": {name: variable.label or name for name, variable in study.variables.items()}
        | labels(findings.comparison),
        **{
            kind: json.loads(table.reindex(columns=list(COLUMNS[kind])).to_json(orient="values", double_precision=12))
            for kind, table in zip(COLUMNS, (links, rules, missing), strict=True)
        },
        "skipped": list(filter(None, skipped)),
        "notes": [*study.notes, *findings.comparison.attrs["notes"].splitlines()],
        "settings": {analysis: chosen.get(analysis, {}) for analysis in ("network", "missing")},
    }
