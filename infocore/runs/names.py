"""Names as people write them: with units inside, and in any case."""

import re
import unicodedata
from collections.abc import Sequence

from infocore.runs.units import is_unit

_BRACKETS = re.compile(r"(.+?)[\s_]*(?:\[([^\[\]]*)\]|\(((?:[^()]|\([^()]*\))*)\))\s*")


def split_units(name: str) -> tuple[str, str]:
    """("rain", "mm/d") of "rain [mm/d]". Brackets that hold no units, as in "soil(2)", stay in the name."""
    if match := _BRACKETS.fullmatch(name):
        stem, square, round_ = match.groups()
        inside = (square or round_ or "").strip()
        if re.match(r"(?i)obs|sim|mod|meas", inside):
            return name, ""
        if is_unit(inside) or "/" in inside or (square and re.search(r"[^\W\d]", square)):
            return stem, inside
    return name, ""


def name_key(name: str) -> str:
    """What is left of a name, case, spacing and units aside."""
    return re.sub(r"[\s_]+", "_", split_units(unicodedata.normalize("NFKC", name))[0].strip()).casefold()


def find_name(name: str, known: Sequence[str]) -> str | None:
    """`name` itself if it is known, else the only known name that differs just in case or units."""
    if name in known:
        return name
    alike = [other for other in known if name_key(other) == name_key(name)]
    return alike[0] if len(alike) == 1 else None


def words(name: str) -> list[str]:
    """The lower-case words of a name, without its units: "scalarSWE_2" has scalar, swe and 2."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", split_units(name)[0])
    return [part.lower() for part in parts]


def letters(name: str) -> str:
    """A name's words run together: "Air_Temp [K]" gives "airtemp"."""
    return "".join(words(name))
