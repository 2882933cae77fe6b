"""A study's results, with the settings that gave them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import networkx as nx
import xarray as xr

from infocore.analyses.comparison import compare_networks
from infocore.analyses.missing import missing_information
from infocore.analyses.origins import PAIR, locate_changes
from infocore.analyses.parts import split
from infocore.analyses.scope import Scope
from infocore.errors import InputError
from infocore.figures.display import Link, link_table, strength
from infocore.report.choices import examine, leading_links
from infocore.report.store import remembered
from infocore.settings.missing import MissingSettings
from infocore.settings.network import NetworkSettings
from infocore.study import Study
from infocore.timeaxis import cycles


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    study: Study
    network_settings: NetworkSettings
    missing_settings: MissingSettings
    comparison: xr.Dataset
    missing: xr.Dataset | None = None
    skipped: str = ""  # why there is no missing information
    origins: xr.Dataset | None = None  # where the change starts
    no_origins: str = ""  # why that is not known
    choices: xr.Dataset | None = None  # the sensitivity of the leading links

    @property
    def paired(self) -> bool:
        """Whether there are two runs of the model, and so a change."""
        return set(PAIR) <= self.study.runs.keys()

    @property
    def ringed(self) -> list[str]:
        """The variables whose own rule changed, the most changed first."""
        if self.origins is None:
            return []
        scores = self.origins["score"][self.origins["changed"].values].to_series()
        return list(scores.sort_values(ascending=False, kind="stable").index)

    def result(self, analysis: Callable[..., xr.Dataset], *arguments: Hashable) -> xr.Dataset:
        """A further network analysis of the study, computed once for a figure, its table and its caption."""
        return remembered(self.study, analysis, *arguments, self.network_settings)

    def other_sources(self, link: Link) -> list[str]:
        """The other analysed sources of the link's target, the strongest first."""
        links = link_table(self.comparison)
        links = links[(links["target"] == link[1]) & (links["source"] != link[0]) & links["lag"].notna()]
        return list(links["source"][strength(links).sort_values(ascending=False, kind="stable").index])

    def second_source(self, link: Link, chosen: str | None) -> str | None:
        """The `chosen` source if it also feeds the link's target, else the strongest other one."""
        others = self.other_sources(link)
        return chosen if chosen in others else next(iter(others), None)

    def default_split(self) -> str:
        return self.network_settings.by or ("season" if has_seasons(self.study) else "window")

    def scored_variable(self, link: Link | None) -> str | None:
        """The observed variable that `link` ends in or feeds soonest, else the first."""
        if self.missing is None:
            return None
        scored = [str(name) for name in self.missing["variable"].values]
        if link is None:
            return scored[0]
        links = link_table(self.comparison)
        if self.study.links is None:
            links = links[links["significant"]]
        graph = nx.DiGraph([link, *zip(links["source"], links["target"], strict=True)])
        steps = nx.single_source_shortest_path_length(graph, link[1])
        return min(scored, key=lambda name: steps.get(name, len(graph)))


def has_seasons(study: Study) -> bool:
    return 0 < (cycles(study.time).year or 0) <= study.time.size + 1


def completed(findings: Findings) -> Findings:
    """`findings` with whatever they still lack, as when a page is exported while its work runs or after Stop."""
    if findings.missing is None:
        try:
            scores = remembered(findings.study, missing_information, findings.missing_settings)
            findings = replace(findings, missing=scores, skipped="")
        except InputError as error:
            findings = replace(findings, skipped=str(error))
    return diagnosed(findings)


def diagnosed(findings: Findings) -> Findings:
    """`findings` with where the change starts and what rests on choices, as far as they still lack them."""
    if findings.paired and findings.origins is None:
        try:
            findings = replace(findings, origins=findings.result(locate_changes), no_origins="")
        except InputError as error:
            findings = replace(findings, no_origins=str(error))
    if findings.choices is None and (links := leading_links(findings.comparison, findings.network_settings)):
        findings = replace(findings, choices=findings.result(examine, links))
    return findings


def analyse(study: Study, network: NetworkSettings, missing: MissingSettings) -> Findings:
    """Every analysis that the study can support."""
    if network.by:
        split(Scope(study, network), network.by, None)  # a split that was asked for and cannot be made is an error
    comparison = remembered(study, compare_networks, network)
    return completed(Findings(study=study, network_settings=network, missing_settings=missing, comparison=comparison))
