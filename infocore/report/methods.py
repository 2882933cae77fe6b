"""How the numbers were made: a methods paragraph from the settings used, the inputs, and the command."""

import dataclasses
import shlex
from pathlib import Path

from infocore.analyses.origins import LEAST_SCORE
from infocore.analyses.scope import DEFAULT_LAGS
from infocore.errors import listing
from infocore.figures.display import link_table
from infocore.io.recipe import Recipe
from infocore.io.study_file import study_toml
from infocore.io.workspace import ENDING
from infocore.report.findings import Findings
from infocore.report.summary import counted

STUDY_FILE = "report.toml"  # not study.toml, which a report in the study's own folder would replace
WORKSPACE = f"report{ENDING}"


def methods_paragraph(findings: Findings) -> str:
    comparison, settings = findings.comparison, findings.network_settings
    links = link_table(comparison)
    kind = "all pairs of variables" if findings.study.links is None else "the model's declared links"
    estimators = listing(sorted(set(links["estimator"]) - {""}))
    lags = ", ".join(map(str, settings.lags or DEFAULT_LAGS))
    sentences = [
        f"Transfer entropy was estimated with infocore {comparison.attrs['infocore_version']} along {kind} "
        f"({counted(len(links), 'link')}), with the estimator {estimators} and its bias removed.",
        f"Each link's lag was chosen among {lags} steps, from all runs alike.",
    ]
    if settings.merge > 1:
        sentences.append(f"Every {settings.merge} steps were merged into one.")
    if settings.history > 1:
        sentences.append(f"It was conditioned on {settings.history} steps of the target's past.")
    if given := [*settings.given, *(["the target's other parents"] if settings.direct else [])]:
        sentences.append(f"It was also conditioned on {', '.join(given)}.")
    if cycles := findings.study.remove_cycles:
        sentences.append(f"The {' and '.join(cycles)} cycle was removed first.")
    if filters := [text for text in (settings.period, settings.season, *settings.where) if text]:
        sentences.append(f"Only steps within {' and '.join(filters)} were used.")
    if comparison.attrs["null"] and settings.surrogates != 0:
        sentences.append(
            f"Links were tested against surrogates ({comparison.attrs['null'].rstrip('.')}; smallest "
            f"possible p {comparison.attrs['smallest_p']:.2g}), at a false discovery rate "
            f"of {settings.alpha:g}."
        )
    if links["change"].notna().any():
        sentences.append("Each change has a paired 95% interval from leaving out one block of time after another.")
    sentences += _diagnosis(findings)
    if findings.missing is not None:
        missing = findings.missing_settings
        sentences.append(
            "Missing information is the information about the observations in an out-of-sample regression "
            f"on the forcings (benchmark: {missing.benchmark}), less that in the model, with the estimator "
            f"{missing.estimator}."
        )
    return " ".join([*sentences, f"The seed was {settings.seed}."])


def _diagnosis(findings: Findings) -> list[str]:
    sentences = ["Effective samples allow for the one-step correlation of a link's two ends."]
    if (findings.comparison["verdict"] != "").any():
        sentences.append("Each run's difference from an observed link was tested by leaving out blocks of time.")
    if findings.origins is not None:
        parents = "parents found from the data" if findings.study.links is None else "declared parents"
        sentences.append(
            "A variable's rule counts as changed if knowing the run helps to predict it on held-out blocks, given "
            f"its past and its {parents}, under false-discovery control and with a log ratio of losses of at least "
            f"{LEAST_SCORE:g}."
        )
    if (choices := findings.choices) is not None:
        tried = ", ".join(map(str, choices["choice"].values[1:]))
        sentences.append(f"The change of {counted(int(choices['analysed'].sum()), 'link')} was repeated with: {tried}.")
        if choices["spread"].count():
            sentences.append("It was also set against the furthest that an equally good run lies from before.")
    elif findings.paired:
        sentences.append("No change was repeated under other choices; the setting 'examined' asks for that.")
    sentences.append(
        "Parts of the record share one number of bins, and Cochran's test asks whether a link differs between them. "
        "Where two sources are set side by side, their redundancy is the smaller of their transfers."
    )
    return sentences


def study_file(findings: Findings, folder: Path | None) -> str:
    """The study with every setting that was used, to be saved in `folder` or else beside the runs."""
    recipe = Recipe.of(findings.study)
    used = dataclasses.replace(recipe, network=findings.network_settings, missing=findings.missing_settings)
    return study_toml(used, folder)


def command(findings: Findings, source: str) -> str:
    """The command that makes the report again from `source`, which is one of its own files."""
    words = ["infocore", "report", source, "--out", "again"]
    if source == STUDY_FILE and findings.study.pair != ("before", "after"):
        words += ["--compare", *findings.study.pair]
    return shlex.join(words)
