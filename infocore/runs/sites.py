"""Choosing one site or member among several."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from infocore.errors import InputError, listing, unknown
from infocore.runs.names import letters
from infocore.runs.options import ChoiceNeeded
from infocore.runs.reading import Reading

MOST_CHOICES = 5_000
_SITE = re.compile(
    r"(n|num)?(site|station|stn|gauge|gage|(sub)?basin|catchment|watershed|hru|gru|member|ens|ensemble|"
    r"reali[sz]ation|scenario|location|feature|reach|seg|gridcell|lndgrid|land|landpoint|point|id)s?"
    r"(id|no|name|number|code|member)?"
)
_MAP_AXES = "x y lat lon latitude longitude rlat rlon lsmlat lsmlon ni nj southnorth westeast number ncol"


def names_site(name: str) -> bool:
    return _SITE.fullmatch(letters(name)) is not None


def is_site_dimension(name: str) -> bool:
    return names_site(name) or letters(name) in _MAP_AXES.split()


def site_labels(values: Any) -> list[str]:
    texts = (value.decode(errors="replace") if isinstance(value, bytes) else str(value) for value in np.asarray(values))
    return [text.strip().removesuffix(".0") for text in texts]


def matching(name: str, value: str, labellings: Sequence[list[str]], reading: Reading) -> int:
    """The place of `value` in the first of the labellings that has it, as text or as the same number."""
    for labels in labellings:
        places = [place for place, label in enumerate(labels) if label == value.strip()]
        places = places or [place for place, label in enumerate(labels) if _same_number(label, value)]
        if len(places) > 1:
            raise InputError(f"{reading.name} has {name} {value} more than once. Select by another label.")
        if places:
            return places[0]
    raise InputError(f"{reading.name}, select: {unknown(name, value, labellings[0])}")


def _same_number(one: str, other: str) -> bool:
    try:
        return float(one) == float(other)
    except ValueError:
        return False


class SiteNeeded(ChoiceNeeded):
    """The file holds several sites or members: the `labels` along its `dimension`."""

    dimension: str
    labels: list[str]


def choose_site(name: str, labels: list[str], reading: Reading) -> SiteNeeded:
    choice = SiteNeeded(
        f"{reading.name} has {len(labels):,} values of {name} ({listing(labels, 5)}). Choose one with "
        f"--select {name}={labels[0]}, or with select in Python or the study file.",
        f"Which {name}?",
        {label: {"select": {name: label}} for label in labels[:MOST_CHOICES]},
    )
    choice.dimension, choice.labels = name, labels
    return choice
