"""Figure A.1: Bayes' law ranks two wrong models differently for each noise that one assumes."""

import numpy as np
import xarray as xr
from scipy.special import expit, logsumexp

from infocore.experiments import world
from infocore.kernels import Floats
from infocore.models.abc import ABC
from infocore.models.nash import NASH
from infocore.work import map_parallel

NOISES = np.array([0.1, 1.0, 10.0])
DAYS = 500
BOOTSTRAPS = 10


def bayesian_ranking(*, quick: bool = False, seed: int = 0) -> xr.Dataset:
    """The `probability` of the Nash cascade against abc, over (rain_noise, flow_noise, bootstrap).

    `flips` says, over `truth`, whether the favourite changes with the noise for truths drawn at random.
    """
    random = np.random.default_rng(seed)
    forcings = world.leaf_river()[: world.WARM_UP + DAYS]
    rivals = random.random((2, 500, 3))
    picked = nash_probability(forcings, world.TRUTH[None], rivals, 20 if quick else 500, random)[..., 0, :]
    truths = np.array([world.random_truth(random) for _ in range(20 if quick else 100)])
    others = nash_probability(forcings, truths, rivals, 5 if quick else 20, random)
    return xr.Dataset(
        {
            "probability": (("rain_noise", "flow_noise", "bootstrap"), picked),
            "flips": ("truth", flips(others)),
        },
        {"rain_noise": NOISES, "flow_noise": NOISES},
    )


def flips(probability: Floats) -> Floats:
    """Whether each model is the favourite, on average over the bootstraps, under some pair of noises."""
    favoured = probability.mean(axis=-1) > 0.5
    return favoured.any(axis=(0, 1)) & ~favoured.all(axis=(0, 1))


def nash_probability(
    forcings: Floats, truths: Floats, rivals: Floats, rains: int, random: np.random.Generator
) -> Floats:
    """Over (rain noise, flow noise, truth, bootstrap), with parameters and `rains` noisy rains summed out."""
    observed = np.array([world.true_flow(forcings, truth)[world.WARM_UP :] for truth in truths])
    days = observed.shape[1]
    repeats = random.multinomial(days, np.full(days, 1 / days), BOOTSTRAPS).astype(float)
    weighted = (observed[:, None] * repeats).reshape(-1, days)

    def log_evidence(perturbed: Floats) -> Floats:
        """Over (flow noise, model, truth, bootstrap), less the terms that both models share."""
        pairs = zip((NASH, ABC), rivals, strict=True)
        flows = np.array([world.rival_flow(model, perturbed, sets)[:, world.WARM_UP :] for model, sets in pairs])
        products = (flows @ weighted.T).reshape(*flows.shape[:2], len(truths), BOOTSTRAPS)
        squares = (flows**2 @ repeats.T)[:, :, None] - 2 * products
        return np.array([logsumexp(-squares / (2 * noise**2), axis=1) for noise in NOISES])

    series = [world.noisy(forcings, noise, random) for noise in NOISES for _ in range(rains)]
    parts = np.array(map_parallel(log_evidence, series, "Figure A.1: running the rival models"))
    evidence = logsumexp(parts.reshape(NOISES.size, rains, *parts.shape[1:]), axis=1)
    return expit(evidence[:, :, 0] - evidence[:, :, 1])


def ranking_verdict(result: xr.Dataset) -> str:
    means = result["probability"].mean("bootstrap")
    outcome = "flips" if flips(result["probability"].values) else "does not flip"
    return (
        f"For a truth picked to show it, the ranking {outcome}: the Nash cascade's probability runs from "
        f"{float(means.min()):.2f} to {float(means.max()):.2f} with the assumed noise. It flips for "
        f"{int(result['flips'].sum())} of {result.sizes['truth']} random truths."
    )
