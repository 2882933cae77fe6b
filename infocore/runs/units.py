"""The units of this field, in the spellings that its files use."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

_Powers = dict[str, int]
_SYMBOLS: list[tuple[str, float, _Powers]] = [
    ("m meter meters metre metres", 1, {"m": 1}),
    ("mm millimeter millimeters millimetre millimetres", 1e-3, {"m": 1}),
    ("cm", 1e-2, {"m": 1}),
    ("km", 1e3, {"m": 1}),
    ("in inch inches", 0.0254, {"m": 1}),
    ("ft feet foot", 0.3048, {"m": 1}),
    ("l liter litre", 1e-3, {"m": 3}),
    ("s sec second seconds", 1, {"s": 1}),
    ("min minute minutes", 60, {"s": 1}),
    ("h hr hour hours", 3600, {"s": 1}),
    ("d day days", 86_400, {"s": 1}),
    ("yr year years", 365.25 * 86_400, {"s": 1}),
    ("cms cumec cumecs", 1, {"m": 3, "s": -1}),
    ("cfs", 0.3048**3, {"m": 3, "s": -1}),
    ("kg", 1, {"kg": 1}),
    ("g", 1e-3, {"kg": 1}),
    ("w watt watts", 1, {"J": 1, "s": -1}),
    ("kw", 1e3, {"J": 1, "s": -1}),
    ("j", 1, {"J": 1}),
    ("kj", 1e3, {"J": 1}),
    ("MJ", 1e6, {"J": 1}),
    ("pa", 1, {"Pa": 1}),
    ("hpa mb mbar", 100, {"Pa": 1}),
    ("kpa", 1e3, {"Pa": 1}),
    ("mol", 1, {"mol": 1}),
    ("mmol", 1e-3, {"mol": 1}),
    ("umol", 1e-6, {"mol": 1}),
    ("gc", 1 / 12.011, {"mol": 1}),  # of carbon
    ("kgc", 1e3 / 12.011, {"mol": 1}),
    ("% percent", 1e-2, {}),
    ("ppm", 1e-6, {}),
    ("fraction", 1, {}),
]
_FACTORS = {symbol: (size, powers) for symbols, size, powers in _SYMBOLS for symbol in symbols.split()}
_TEMPERATURES = {"k kelvin": (1.0, 0.0), "c celsius": (1.0, 273.15), "f fahrenheit": (5 / 9, 459.67 * 5 / 9)}
_UNSTATED = {"", "-", "--", "1", "none", "unitless", "dimensionless", "unknown", "na", "n/a"}
_FACTOR = re.compile(r"[\s.*·_]*(/?)\s*([A-Za-z%]+)(?:\^|\*\*)?([-+]?\d)?")


@dataclass(frozen=True)
class _Unit:
    size: float
    powers: _Powers
    zero: float = 0.0


def _parse(text: str) -> _Unit | None:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("μ", "u").strip()
    degrees = re.sub(r"^(°|deg(rees?)?)[\s_.]*", "", text.lower())
    for symbols, (size, zero) in _TEMPERATURES.items():
        if degrees in symbols.split():
            return _Unit(size, {"K": 1}, zero)
    text = re.sub(r"(?i)\s*(h2o|co2)|[{}]|/\s*(time\s*)?(step|ts)$", "", text).replace(" per ", "/")
    text = re.sub(r"\b(k?g) C\b", r"\1C", text)
    text = re.sub(r"/\s*\(([^()/]*)\)", lambda under: "/" + "/".join(re.split(r"[ *.]+", under[1])), text)
    text = re.sub(r"\b(mm|m|l|L|W|kg|gC|umol)([sdh]|(?<!m)m)(?=\^?-\d)", r"\1 \2", text)  # "ls-1" is "l s-1"
    size, powers, position = 1.0, Counter[str](), 0
    while match := _FACTOR.match(text, position):
        # Case is let pass, but not in a million cubic metres.
        factor = None if match[0].endswith("Mm3") else _FACTORS.get(match[2]) or _FACTORS.get(match[2].lower())
        if factor is None:
            return None
        power = int(match[3] or 1) * (-1 if match[1] else 1)
        size *= factor[0] ** power
        powers.update({base: count * power for base, count in factor[1].items()})
        position = match.end()
    if not text or position < len(text):
        return None
    if powers["kg"] == 1 and powers["m"] == -2:  # a kilogram of water on a square metre is a millimetre deep
        size, powers["kg"], powers["m"] = size * 1e-3, 0, 1
    return _Unit(size, {base: count for base, count in powers.items() if count})


def is_unit(text: str) -> bool:
    return text == "-" or _parse(text) is not None


def is_stated(units: str) -> bool:
    return units.strip().lower() not in _UNSTATED


def is_depth(units: str) -> bool:
    unit = _parse(units)
    return unit is not None and unit.powers == {"m": 1}


def conversion(have: str, want: str, step: Any = None) -> tuple[Any, float] | None:
    """The factor and offset that turn units `have` into `want`, or None if that cannot be done.

    Given the seconds in a `step`, or in each, an amount per step (mm) and a rate (mm/d) also convert.
    """
    old, new = _parse(have), _parse(want)
    if old is None or new is None:
        return (1.0, 0.0) if re.sub(r"[\s_^]", "", have).lower() == re.sub(r"[\s_^]", "", want).lower() else None
    factor = old.size / new.size
    if old.powers != new.powers:
        seconds = new.powers.get("s", 0) - old.powers.get("s", 0)
        if step is None or abs(seconds) != 1 or old.powers | {"s": 0} != new.powers | {"s": 0}:
            return None
        factor = factor * step**seconds
    return 1.0 if np.allclose(factor, 1, rtol=1e-12, atol=0) else factor, (old.zero - new.zero) / new.size
