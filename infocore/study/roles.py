"""What names and values suggest about variables: which are forcings, and which are observations."""

import re

import numpy as np

from infocore.runs.names import find_name, words
from infocore.study.variables import Runs, names_in

_PRECIPITATION = (
    r"(total)?(precip\w*|prcp|prec|pr|ppt|pptrate|rain|rainf|rainfall|rainrate|snowf|snowfall|apcp)"
)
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
_PERHAPS_FORCING = re.compile(
    f"(p|t|temp|temperature|netrad|rn|rnet|netradiation|radiation|lai|co2){_SUFFIX}"
)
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


def _letters(name: str) -> str:
    return "".join(words(name))


def sounds_like_water_flux(name: str) -> bool:
    return _WATER_FLUX.fullmatch(_letters(name)) is not None


def same_in_both(runs: Runs, name: str) -> bool | None:
    """Whether before and after have the same values of `name`; None unless both have it."""
    pair = [runs[run][name].values for run in ("before", "after") if run in runs and name in runs[run]]
    if len(pair) < 2:
        return None
    present = ~np.isnan(pair[0] + pair[1])
    return bool(np.allclose(pair[0][present], pair[1][present], rtol=1e-5, atol=0))


def suggested_forcings(runs: Runs) -> dict[str, str]:
    """The likely forcings among aligned runs, each with the reason.

    Being the same in both runs is never enough: so are observations, and all that is upstream of a change.
    """
    reasons = {}
    for name in names_in(*runs.values()):
        same, letters = same_in_both(runs, name), _letters(name)
        perhaps = _PERHAPS_FORCING.fullmatch(letters) and (same or (same is None and letters in ("p", "pf")))
        if _FORCING.fullmatch(letters) or perhaps:
            reasons[name] = "its name, and it is the same in both runs" if same else "its name"
    return reasons


def observed_twins(names: list[str]) -> dict[str, str]:
    """The names that are observations of another one, as q_obs is of q_sim, with that other."""
    by_letters = {_letters(name): name for name in names}
    twins = {}
    for letters, name in by_letters.items():
        candidates = (
            letters.replace(observed, simulated, 1)
            for observed in _OBSERVED
            if observed in words(name) or letters.endswith(observed) or letters.startswith(observed)
            for simulated in _SIMULATED
        )
        twin = next((by_letters[other] for other in candidates if other in by_letters), None)
        if twin is not None and twin not in twins.values() and not _FORCING.fullmatch(_letters(twin)):
            twins[name] = twin
    return twins


def with_observations_apart(runs: Runs, keep: set[str]) -> Runs:
    """The runs, with observations that sit beside their simulated twins moved to the run `observed`.

    Names in `keep` are variables in their own right, because the user has spoken of them.
    """
    result = dict(runs)
    for name in sorted(runs, key=lambda name: name != "observed"):
        run = runs[name]
        twins = {old: new for old, new in observed_twins(names_in(run)).items() if old not in keep}
        if not twins:
            continue
        observations = run[list(twins)].rename_vars(twins)
        notes = [run.attrs.get("notes", "")]
        if name == "observed":
            result[name] = run.drop_vars([*twins, *twins.values()]).assign(observations)
        else:
            result[name] = run.drop_vars(list(twins))
            result.setdefault("observed", observations.assign_attrs(notes="", left_out="{}"))
        for old, new in twins.items():
            used = find_name(new, names_in(result["observed"]))
            notes.append(
                f"{old} is an observation of {new}, not a result" + ("." if used else ", and is left out.")
            )
        result[name] = result[name].assign_attrs(notes="\n".join(filter(None, notes)))
    return result
