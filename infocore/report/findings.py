"""A study's results, with the settings that gave them."""

from dataclasses import dataclass

import networkx as nx
import xarray as xr

from infocore.analyses.comparison import compare_networks
from infocore.analyses.missing import missing_information
from infocore.errors import InputError
from infocore.figures.display import Link, link_table
from infocore.settings.missing import MissingSettings
from infocore.settings.network import NetworkSettings
from infocore.study import Study


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    study: Study
    network_settings: NetworkSettings
    missing_settings: MissingSettings
    comparison: xr.Dataset
    missing: xr.Dataset | None = None
    skipped: str = ""  # why there is no missing information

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


def analyse(study: Study, network: NetworkSettings, missing: MissingSettings) -> Findings:
    """Every analysis that the study can support."""
    comparison = compare_networks(study, network)
    try:
        scores, skipped = missing_information(study, missing), ""
    except InputError as error:
        scores, skipped = None, str(error)
    return Findings(
        study=study,
        network_settings=network,
        missing_settings=missing,
        comparison=comparison,
        missing=scores,
        skipped=skipped,
    )
