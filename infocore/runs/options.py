"""How to read one run: the options that Python, the command line, the study file and the page share."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from infocore.errors import InputError, listing, unknown

TIME_FORMATS = ("ymd", "excel", "matlab", "unix", "unix_ms")
CALENDARS = ("standard", "noleap", "all_leap", "360_day", "julian")


def _text(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple | bool):
        raise ValueError("one piece of text")
    return str(value)


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise ValueError("a number") from None


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _one_of(*choices: str) -> Callable[[Any], str]:
    def convert(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"one of {listing(map(repr, choices))}")
        return str(value)

    return convert


def _time_format(value: Any) -> str:
    if "%" not in _text(value) and value not in TIME_FORMATS:
        raise ValueError(f"a pattern such as %d.%m.%Y, or one of {listing(TIME_FORMATS)}")
    return str(value)


def _several(convert: Callable[[Any], Any]) -> Any:
    def several(value: Any) -> tuple[Any, ...]:
        return tuple(map(convert, value if isinstance(value, list | tuple) else [value]))

    return field(default=(), metadata={"convert": several})


def _by_name(convert: Callable[[Any], Any]) -> Any:
    def by_name(value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise ValueError("a table such as { name = value }")
        return {str(name): convert(item) for name, item in value.items()}

    return field(default_factory=dict, metadata={"convert": by_name})


def _optional(convert: Callable[[Any], Any]) -> Any:
    return field(default=None, metadata={"convert": lambda value: None if value is None else convert(value)})


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Names are those in the file. docs/files.md explains each option."""

    sheet: str | None = _optional(_text)
    encoding: str | None = _optional(_text)
    decimal: str | None = _optional(_one_of(".", ","))
    select: Mapping[str, str] = _by_name(_text)
    variables: Sequence[str] = _several(_text)
    time: Sequence[str] = _several(_text)
    time_format: str | None = _optional(_time_format)
    day_first: bool | None = _optional(_flag)
    calendar: str | None = _optional(_one_of(*CALENDARS))
    time_zone: str | None = _optional(_text)
    stamp: str | None = _optional(_one_of("start", "end"))
    start: str | None = _optional(_text)
    step: str | None = _optional(_text)
    repeats: str | None = _optional(_one_of("first", "last", "mean"))
    gaps: Sequence[float] = _several(_number)
    quality: Mapping[str, str] = _by_name(_text)
    accumulated: Sequence[str] = _several(_text)
    spin_up: str | None = _optional(_text)
    scale: Mapping[str, float] = _by_name(_number)
    units: Mapping[str, str] = _by_name(_text)
    aggregate: Mapping[str, str] = _by_name(_one_of("mean", "sum", "last"))
    rename: Mapping[str, str] = _by_name(_text)

    def __post_init__(self) -> None:
        for option in dataclasses.fields(self):
            value = getattr(self, option.name)
            try:
                object.__setattr__(self, option.name, option.metadata["convert"](value))
            except ValueError as wanted:
                raise InputError(f"{option.name} cannot be {value!r}. It takes {wanted}.") from None

    def updated(self, values: Mapping[str, Any]) -> Self:
        """These options with `values` in place; tables such as `rename` are added to."""
        present = dataclasses.asdict(self)
        for key, value in values.items():
            if key not in present:
                raise unknown("reading option", key, present)
            both_tables = isinstance(present[key], dict) and isinstance(value, Mapping)
            present[key] = {**present[key], **value} if both_tables else value
        return type(self)(**present)

    def plain(self) -> dict[str, Any]:
        """The options that are set, as TOML can hold them and `updated` reads them."""
        return {name: value for name, value in dataclasses.asdict(self).items() if value not in (None, (), {})}


@dataclass(frozen=True)
class Source:
    """Where a run comes from. `name` is what the user calls the file, if `path` is only a copy of it."""

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    name: str = ""

    @property
    def shown(self) -> str:
        return self.name or Path(self.path).name


class ChoiceNeeded(InputError):
    """The file can be read in several ways, and only the user knows which is meant.

    `choices` maps the words for each way to the reading options that choose it (see `ReadOptions.updated`).
    `run` names the study's run that asked, where there is a study.
    """

    def __init__(self, message: str, question: str = "", choices: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.question = question
        self.choices = dict(choices or {})
        self.run = ""
