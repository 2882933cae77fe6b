"""The experiments by name, each with its figure and its finding, for the command line and the page."""

from collections.abc import Callable
from dataclasses import dataclass

import xarray as xr
from matplotlib.figure import Figure

from infocore.experiments import diagnostics, information, ranking
from infocore.figures import experiments as figures
from infocore.figures.identification import skill_figure


@dataclass(frozen=True)
class Experiment:
    """`run` takes the keywords `seed` and `quick`, which makes fewer repeats and noise levels."""

    title: str
    claim: str
    run: Callable[..., xr.Dataset]
    figure: Callable[[xr.Dataset], Figure]
    verdict: Callable[[xr.Dataset], str]


EXPERIMENTS = {
    "a1": Experiment(
        "Figure A.1: Bayesian ranking",
        "Which of two wrong models is the more probable depends on the noise that one assumes.",
        ranking.bayesian_ranking,
        figures.ranking_figure,
        ranking.ranking_verdict,
    ),
    "b1": Experiment(
        "Figure B.1: convergence of the benchmark",
        "In-sample and out-of-sample information meet within 5% at about 5,000 training days.",
        information.convergence,
        figures.convergence_figure,
        information.convergence_verdict,
    ),
    "b2": Experiment(
        "Figure B.2: true and estimated missing information",
        "The information missing from a model is always underestimated, mostly by less than 5%.",
        information.estimated_against_true,
        figures.estimate_figure,
        information.estimate_verdict,
    ),
    "c2": Experiment(
        "Figure C.2: HyMod as a Bayesian network",
        "HyMod can be drawn as a network whose links are the paths along which information flows.",
        diagnostics.networks,
        figures.bayesian_network_figure,
        diagnostics.network_verdict,
    ),
    "c3": Experiment(
        "Figure C.3: the error of each stage",
        "Assimilation helps only in the calibration period. Identification also helps in the evaluation period.",
        diagnostics.stages,
        skill_figure,
        diagnostics.stages_verdict,
    ),
    "c4": Experiment(
        "Figure C.4: the change in each link",
        "HyMod most understates the link from precipitation to soil moisture, and also those that leave the soil.",
        diagnostics.networks,
        figures.change_figure,
        diagnostics.change_verdict,
    ),
}
