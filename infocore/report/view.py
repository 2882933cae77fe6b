"""What is on show, as plain values: the part of a workspace and of the page's address that changes no number."""

import dataclasses
import typing
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import NoneType, UnionType
from typing import Any

from infocore.analyses.parts import SPLITS
from infocore.errors import InputError, unknown
from infocore.figures.display import Display, Link, default_display, first_link, labels, quantities
from infocore.figures.style import inches
from infocore.report.exports import Presentation
from infocore.report.findings import Findings
from infocore.timeaxis import in_period

View = Mapping[str, Any]

# Each key of a view, with its type. A new field of Display is saved and restored with no change here.
DISPLAY_KEYS: dict[str, Any] = typing.get_type_hints(Display)
KEYS = DISPLAY_KEYS | {"link": Link | None, "split": str | None, "second": str | None, "width": str, "dpi": int}
_FIELDS = {"split": "by"}  # of Presentation, where the name differs: "by" is taken by a setting
_HINTS: dict[Any, str] = {int: "Give a whole number.", bool: "Give true or false.", Link | None: "Give both its ends."}
_MOST = 20_000  # of any number with a fraction, such as a node's place


def view_of(shown: Presentation) -> dict[str, Any]:
    return {key: getattr(shown.display if key in DISPLAY_KEYS else shown, _FIELDS.get(key, key)) for key in KEYS}


def presentation(findings: Findings, view: View) -> tuple[Presentation, list[str]]:
    """The usual presentation with the values of `view` in place, and why any of them had to be left out."""
    shown, problems = Presentation(display=default_display(findings.study, findings.comparison)), []
    for key in (key for key in KEYS if key in view):
        try:
            shown = _with(findings, shown, key, view[key])
        except InputError as error:
            problems.append(str(error))
    link = shown.link or first_link(findings.comparison, shown.display)
    return dataclasses.replace(shown, link=link), problems


def _with(findings: Findings, shown: Presentation, key: str, plain: Any) -> Presentation:
    try:
        value = _conformed(plain, KEYS[key])
    except (TypeError, ValueError):
        raise InputError(f"{key} cannot be {str(plain)[:60]!r}. {_HINTS.get(KEYS[key], '')}".rstrip()) from None
    if key in DISPLAY_KEYS:
        shown = dataclasses.replace(shown, display=dataclasses.replace(shown.display, **{key: value}))
    else:
        shown = dataclasses.replace(shown, **{_FIELDS.get(key, key): value})
    if error := next(_faults(findings, shown), None):
        raise error
    return shown


def _faults(findings: Findings, shown: Presentation) -> Iterator[InputError]:
    comparison, display = findings.comparison, shown.display
    names = labels(comparison)
    inches(shown.width)
    if display.quantity not in quantities(comparison):
        yield unknown("quantity in this study", display.quantity, quantities(comparison))
    for name in (display.focus, *(shown.link or ())):
        if name is not None and name not in names:
            yield unknown("variable", name, names)
    for name in (display.series, shown.second):
        if name not in (None, *findings.study.variables):
            yield unknown("variable", name, findings.study.variables)
    if display.span is not None:
        in_period(findings.study.time, display.span)
    if shown.link and not comparison["analysed"].loc[shown.link]:
        yield InputError(f"The link {' -> '.join(shown.link)} is not among those analysed.")
    if shown.by is not None and shown.by.partition(":")[0].strip() not in SPLITS:
        yield unknown("way to split the record", shown.by, SPLITS)
    if not 50 <= shown.dpi <= 1200:
        yield InputError(f"dpi cannot be {shown.dpi}. Give 50 to 1200.")


def _conformed(value: Any, kind: Any) -> Any:
    """A value of JSON as the type `kind`. Raises TypeError or ValueError if it is none."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (UnionType, typing.Union):
        for part in parts:
            with suppress(TypeError, ValueError):
                return _conformed(value, part)
    elif origin and issubclass(origin, Mapping):
        if isinstance(value, Mapping):
            return {_conformed(key, parts[0]): _conformed(item, parts[1]) for key, item in value.items()}
    elif origin:
        if isinstance(value, list | tuple):
            kinds = parts if origin is tuple and ... not in parts else parts[:1] * len(value)
            return tuple(_conformed(*pair) for pair in zip(value, kinds, strict=True))
    elif kind is float:
        if isinstance(value, int | float) and abs(value) <= _MOST:
            return float(value)
    elif type(value) is kind or (isinstance(value, kind) and kind in (str, NoneType)):
        return value
    raise TypeError
