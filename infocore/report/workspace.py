"""A workspace: a study with its settings, its results and what was on show, in one file."""

import copy
import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import xarray as xr

from infocore.analyses.comparison import compare_networks
from infocore.analyses.conditions import compared_conditions
from infocore.analyses.curves import lag_curves
from infocore.analyses.decomposition import decompose
from infocore.analyses.missing import missing_information
from infocore.analyses.missing_curves import CURVES
from infocore.analyses.origins import locate_changes, rule_curves
from infocore.analyses.priors import model_information, model_information_curve
from infocore.analyses.when import link_by, local_transfer, networks_by
from infocore.io.archive import Reader, Writer
from infocore.io.workspace import opened, packed
from infocore.report.choices import examine
from infocore.report.exports import Presentation
from infocore.report.findings import Findings
from infocore.report.store import Key, Refusal, keep, kept
from infocore.report.summary import network_sentence
from infocore.report.view import View, view_of
from infocore.study import Study
from infocore.version import __version__

# Raise it when a result gains or loses a variable, or when an analysis is corrected. Older workspaces then still
# open, and their results are computed again.
RESULTS_FORMAT = 1

# The analyses whose results are saved, each with the settings that it takes last. A file can name no other.
_NETWORK: list[Callable[..., Any]] = [compare_networks, lag_curves, locate_changes, rule_curves, examine]
_NETWORK += [decompose, link_by, local_transfer, networks_by]
_MISSING: list[Callable[..., Any]] = [*CURVES.values(), missing_information, compared_conditions]
_MISSING += [model_information, model_information_curve]
_SETTINGS = dict.fromkeys(_NETWORK, "network") | dict.fromkeys(_MISSING, "missing")
_ANALYSES = {analysis.__name__: analysis for analysis in _SETTINGS}


@dataclass(frozen=True, eq=False)
class Workspace:
    """`study` has the saved settings and compares the saved pair of runs. `notice` is for whoever opens it."""

    study: Study
    view: View
    notice: str = ""


def workspace_bytes(findings: Findings, shown: Presentation, tab: str = "", *, results: bool = True) -> bytes:
    study, writer = copy.copy(findings.study.whole), Writer()
    study.network, study.missing = findings.network_settings, findings.missing_settings
    # Results under other settings may be those of other people who look at the same sample.
    entries = [
        {"analysis": key.analysis.__name__, "arguments": key.arguments[:-1], "result": _written(result, writer)}
        for key, result in (_all_results(findings) if results else {}).items()
        if key.analysis in _SETTINGS and key.arguments[-1] == getattr(study, _SETTINGS[key.analysis])
    ]
    further = {
        "compare": findings.study.pair,
        "view": view_of(shown) | {"tab": tab},
        "results_format": RESULTS_FORMAT,
        "results": entries,
    }
    return packed(study, writer, further)


def _all_results(findings: Findings) -> dict[Key, Any]:
    """Those that are kept, and last, so that they are the last to be forgotten, those of the first screen."""
    network, pair = findings.network_settings, findings.study.pair
    first = {
        Key(missing_information, pair, (findings.missing_settings,)): findings.missing,
        Key(locate_changes, pair, (network,)): findings.origins,
        Key(compare_networks, pair, (network,)): findings.comparison,
    }
    first = {key: result for key, result in first.items() if result is not None}
    return {key: result for key, result in kept(findings.study).items() if key not in first} | first


def open_workspace(path: str | os.PathLike[str], name: str = "", *, results: bool = True) -> Workspace:
    """The workspace in a file, which messages call `name`. Without `results`, all is computed afresh."""
    with opened(path, name) as (whole, reader):
        document, notice = reader.document, ""
        before, after = document["compare"]
        study = whole if (before, after) == whole.pair else whole.comparing(before, after)
        if results and document["results"]:
            saver = f"This workspace was saved by infocore {document['infocore_version']}"
            if document["results_format"] != RESULTS_FORMAT:
                notice = f"{saver}, so its results were computed again."
            else:
                keep(study, _results(study, reader))
                notice = "" if document["infocore_version"] == __version__ else f"{saver}, with its results."
        return Workspace(study, dict(document["view"]), notice)


def _results(study: Study, reader: Reader) -> dict[Key, Any]:
    results = {}
    for entry in reader.document["results"]:
        if analysis := _ANALYSES.get(entry["analysis"]):
            arguments = (*map(_hashable, entry["arguments"]), getattr(study, _SETTINGS[analysis]))
            results[Key(analysis, study.pair, arguments)] = result = _read(entry["result"], reader)
            if analysis is compare_networks:
                # Damage is better found here, where it can be refused, than by a page that is half drawn.
                settings: dict[str, Any] = {"network_settings": study.network, "missing_settings": study.missing}
                network_sentence(Findings(study=study, comparison=result, **settings))
    return results


def _written(result: Any, writer: Writer) -> Any:
    if isinstance(result, xr.Dataset):
        return writer.dataset(result)
    return result if isinstance(result, Refusal) else [_written(part, writer) for part in result]


def _read(entry: Any, reader: Reader) -> Any:
    if isinstance(entry, dict):
        return reader.dataset(entry)
    return Refusal(entry) if isinstance(entry, str) else [_read(part, reader) for part in entry]


def _hashable(value: Any) -> Hashable:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
