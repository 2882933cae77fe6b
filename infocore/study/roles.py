"""What names and values suggest about variables: which are forcings, and which are observations."""

import json
import re

import numpy as np
import xarray as xr

from infocore.runs.names import letters, words
from infocore.runs.reading import left_out_of, notes_of
from infocore.study.variables import Runs, names_in

_PRECIPITATION = r"(total)?(precip\w*|prcp|prec|pr|ppt|pptrate|rain|rainf|rainfall|rainrate|snowf|snowfall|apcp)"
_POTENTIAL = r"(pet|pe|ep|et0|eto|etp|epot|potevap|turc|pot(ential)?(et|evap\w*)|ref(erence)?(et|evap\w*))"
_WEATHER = (
    r"(tair|ta|tas|tasm(in|ax)|tm(in|ax|ean)|tav[ge]|t2m|tbot|airtemp\w*|sfctmp|sw(down|in|radatm|dn)|"
    r"lw(down|in|radatm|dn)|srad|fsds|flds|rsds|rlds|ppfdin|(incoming|solar|global)\w*radiation|"
    r"wind|wind(speed|spd)|sfcwind|ws|qair|qbot|huss|hurs|rh|vpd|vp|spechum|relhum|(relative|specific)humidity|"
    r"psurf|pbot|airpres\w*|pa|co2air|dayl)"
)
# Suffixes are those of gap-filled tower data, sensor positions and units.
_SUFFIX = r"(f|fmds|era|pi|pif|obs|observed|mm|mmd|mmday|c|k)?\d*"
_FORCING = re.compile(f"(out|obs|observed)?({_PRECIPITATION}|{_POTENTIAL}|{_WEATHER}){_SUFFIX}")
# These are forcings in some models and results in others.
_PERHAPS_FORCING = re.compile(f"(p|t|temp|temperature|netrad|rn|rnet|netradiation|radiation|lai|co2){_SUFFIX}")
_WATER_FLUX = re.compile(
    f"({_PRECIPITATION}|{_POTENTIAL}|p|q|qsim|qobs|a?et|eta){_SUFFIX}|"
    r".*(evap|transp|runoff|flow|discharge|melt|drain|infil|recharge|perc).*"
)
_OBSERVED = ("observed", "observation", "obs", "measured", "meas")
_SIMULATED = (
    "simulated",
    "simulation",
    "sim",
    "modelled",
    "modeled",
    "model",
    "mod",
    "predicted",
    "pred",
    "",
)


def sounds_like_water_flux(name: str) -> bool:
    return _WATER_FLUX.fullmatch(letters(name)) is not None


def same_in_both(runs: Runs, name: str) -> bool | None:
    """Whether before and after have the same values of `name`; None unless both have it."""
    pair = [runs[run][name].values for run in ("before", "after") if run in runs and name in runs[run]]
    if len(pair) < 2:
        return None
    present = ~np.isnan(pair[0] + pair[1])
    return bool(np.allclose(pair[0][present], pair[1][present], rtol=1e-5, atol=0))


def suggested_forcings(runs: Runs) -> list[str]:
    """The likely forcings among aligned runs.

    Being the same in both runs is never enough: so are observations, and all that is upstream of a change.
    """

    def likely(name: str) -> bool:
        if not _PERHAPS_FORCING.fullmatch(letters(name)):
            return _FORCING.fullmatch(letters(name)) is not None
        same = same_in_both(runs, name)
        return letters(name) in ("p", "pf") if same is None else same

    return list(filter(likely, names_in(*runs.values())))


def _observed_twins(*runs: xr.Dataset) -> dict[str, str]:
    """The first run's observations of another variable, as q_obs is of q_sim, each with that other."""
    spelt = {letters(run[name].attrs.get("renamed_from", name)): name for run in runs[::-1] for name in names_in(run)}
    twins: dict[str, str] = {}
    for name in names_in(runs[0]):
        own = letters(name)
        marks = [mark for mark in _OBSERVED if mark in words(name) or own.endswith(mark) or own.startswith(mark)]
        candidates = (own.replace(mark, simulated, 1) for mark in marks for simulated in _SIMULATED)
        twin = next((spelt[other] for other in candidates if other in spelt), name)
        if twin not in (name, *twins.values()) and not _FORCING.fullmatch(letters(twin)):
            twins[name] = twin
    return twins


def with_observations_apart(runs: Runs, keep: set[str]) -> Runs:
    """The runs, with each observation of a simulated variable in the run `observed`, under that one's name.

    Names in `keep` are variables in their own right, because the user has spoken of them.
    """
    result = dict(runs)
    for name in sorted(runs, key=lambda name: name != "observed"):
        run = runs[name]
        twins = _observed_twins(run, *(runs.values() if name == "observed" else ()))
        twins = {old: new for old, new in twins.items() if old not in keep}
        if not twins:
            continue
        observations = run[list(twins)].rename_vars(twins)
        if name == "observed":
            run = run.drop_vars([*twins, *twins.values()], errors="ignore").assign(observations)
        else:
            run = run.drop_vars(list(twins))
        used = name == "observed" or "observed" not in result
        result[name] = run.copy()
        if used:
            result.setdefault("observed", observations.assign_attrs(notes="", left_out="{}"))
            said = [f"{old} is taken as the observations of {new}." for old, new in twins.items()]
            result[name].attrs["notes"] = "\n".join(notes_of(run) + said)
        else:
            lost = {old: f"observations of {new}, and the study has its own" for old, new in twins.items()}
            result[name].attrs["left_out"] = json.dumps(left_out_of(run) | lost)
    return result
