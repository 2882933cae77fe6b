"""Which links are examined for the analyst's choices, and what is said of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from infocore.analyses.sensitivity import sensitivity
from infocore.figures.display import Link, link_table
from infocore.settings.network import NetworkSettings
from infocore.study import Study

_MOST_LINKS = 20
_MOST_SAMPLES = 200_000  # over all examined links, each of which is estimated a dozen times


def leading_links(comparison: xr.Dataset, settings: NetworkSettings) -> tuple[Link, ...]:
    """The links that are examined unasked: the largest sure changes first, as many as is quick."""
    links = link_table(comparison).dropna(subset="change")
    if settings.examined is None:
        links = links[links["samples"].cumsum() <= _MOST_SAMPLES].head(_MOST_LINKS)
    return tuple(zip(links["source"], links["target"], strict=True))[: settings.examined]


def examine(study: Study, links: tuple[Link, ...], settings: NetworkSettings) -> xr.Dataset:
    """The sensitivity of these links alone."""
    result = sensitivity(study, replace(settings, only_links=links))
    if study.run_labels["before"] != "before":
        # The equally good runs stand for the study's own before, and say nothing of a run put in its place.
        result["spread"][:], result["beyond_spread"][:] = np.nan, False
    return result


def choices_table(choices: xr.Dataset) -> pd.DataFrame:
    """A row for each examined link, the largest change first, with a column for each choice."""
    columns = ["change", "least", "most", "robust", "spread", "beyond_spread"]
    table = choices[["analysed", *columns]].reset_coords(drop=True).to_dataframe(["source", "target"])
    for choice in choices["choice"].values[1:]:
        table[f"change with {choice}"] = choices["changes"].sel(choice=choice).to_series()
    table = table[table.pop("analysed")].reset_index()
    return table.sort_values("change", key=abs, ascending=False, kind="stable", ignore_index=True)


def examined_links(choices: xr.Dataset | None) -> set[Link]:
    if choices is None:
        return set()
    sources, targets = np.nonzero(choices["analysed"].transpose("source", "target").values)
    return set(zip(choices["source"].values[sources], choices["target"].values[targets], strict=True))


def within_spread(choices: xr.Dataset | None, link: Link) -> bool:
    """Whether equally good runs of the unchanged model are known to differ as much as the link changed."""
    return choices is not None and bool(choices["spread"].loc[link] >= abs(choices["change"].loc[link]))


def badges(choices: xr.Dataset | None, link: Link) -> list[str]:
    """How far a change can be trusted, if it was examined. The gravest doubt comes first."""
    if choices is None or np.isnan(choices["change"].loc[link]):
        return []
    return ["within spread"] * within_spread(choices, link) + [
        "robust" if choices["robust"].loc[link] else "not robust"
    ]
