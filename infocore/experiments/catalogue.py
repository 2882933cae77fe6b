"""The experiments by name, each with its figure and its finding, for the command line and the page."""

from collections.abc import Callable
from dataclasses import dataclass

import xarray as xr
from matplotlib.figure import Figure

from infocore.experiments import information, ranking
from infocore.figures import experiments as figures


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
}
