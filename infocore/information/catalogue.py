"""Estimators by name, as the command line, the study file and the page give them."""

import dataclasses
from contextlib import suppress

from infocore.errors import InputError, unknown
from infocore.information.binned import Binned, Discrete
from infocore.information.estimator import Estimator
from infocore.information.gaussian import Gaussian
from infocore.information.ksg import KSG

ESTIMATORS: dict[str, type[Estimator]] = {kind.name: kind for kind in (Binned, Discrete, KSG, Gaussian)}


def as_estimator(value: Estimator | str) -> Estimator:
    """The estimator that text such as "ksg:k=6" or "binned:edges=0 1 10" names. An estimator is itself."""
    if isinstance(value, Estimator):
        return value
    if not isinstance(value, str):
        raise InputError(f"{value!r} is not an estimator. Give one such as ic.Binned() or ic.KSG(k=4).")
    name, _, text = (part.strip() for part in value.lower().partition(":"))
    if name not in ESTIMATORS:
        raise unknown("estimator", name, ESTIMATORS)
    known = [field.name for field in dataclasses.fields(ESTIMATORS[name])]
    options = {}
    for option in filter(None, text.split(",")):
        key, _, setting = (part.strip() for part in option.partition("="))
        if not known:
            raise InputError(f"The {name} estimator has no options. Write just {name!r}.")
        if key not in known:
            raise unknown(f"option of the {name} estimator", key, known)
        options[key] = _value(setting)
    return ESTIMATORS[name](**options)


def _value(text: str) -> int | tuple[float, ...] | str:
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        return tuple(float(part) for part in text.split())
    return text
