"""What is known of each site: its area, aridity, vegetation or coordinates."""

import csv
import io
import zipfile
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import charset_normalizer
import pandas as pd
import xarray as xr

from infocore.batch.dimension import opened
from infocore.batch.names import places
from infocore.errors import InputError, listing
from infocore.runs.frames import distinct_names
from infocore.runs.names import words
from infocore.runs.numbers import numbers_in, without_gap_codes
from infocore.runs.options import Source
from infocore.runs.reading import Reading
from infocore.runs.sites import names_site, site_labels

MOST_BYTES = 50_000_000
_COORDINATES = (
    ({"lon", "long", "longitude"}, {"lat", "latitude"}),
    ({"easting"}, {"northing"}),
)


def file_attributes(source: Source, axis: str) -> pd.DataFrame:
    """The variables of a NetCDF file that have one value per site, in the file's order."""
    with opened(source) as data:
        along = data[axis].dims if axis in data.variables else (axis,)
        return _table({name: each for name, each in data.variables.items() if each.dims == along and name != axis})


def constants(sources: Iterable[Source]) -> dict[str, float | str]:
    """The variables with a single value in one site's own NetCDF files, such as a tower's latitude."""
    found: dict[str, float | str] = {}
    for source in (source for source in sources if not source.options.select):
        with opened(source) as data:
            table = _table({name: each for name, each in data.variables.items() if each.size == 1})
        found |= {name: values[0] for name, values in table.dropna(axis=1).to_dict("list").items()}
    return found


def _table(variables: Mapping[Hashable, xr.Variable]) -> pd.DataFrame:
    """A column for each variable, other than those that only number the sites."""
    arrays = {str(name): variable.values.ravel() for name, variable in variables.items()}
    columns = {
        name: values.astype(float) if values.dtype.kind in "biuf" else site_labels(values)
        for name, values in arrays.items()
        if not (names_site(name) and values.dtype.kind in "iu")
    }
    return _typed(pd.DataFrame(columns))


def table_attributes(table: pd.DataFrame | Path, names: Sequence[str]) -> pd.DataFrame:
    """The table's row for each of the sites with these `names`. The column that holds most of them is the key."""
    if isinstance(table, Path):
        title, table = table.name, _read(table)
    else:
        title, table = "The table of attributes", table.reset_index(drop=isinstance(table.index, pd.RangeIndex))
    table = table.set_axis(distinct_names([str(name) for name in table]), axis=1).dropna(how="all")
    labels = {name: site_labels(table[name]) for name in table}
    rows = {name: places(names, column) for name, column in labels.items()}
    key = min(rows, key=lambda name: rows[name].count(None), default=None)
    if key is None or rows[key].count(None) == len(names):
        raise InputError(f"{title} names none of the sites. Give it a column of their names: {listing(names, 3)}.")
    used = {labels[key][row] for row in rows[key] if row is not None}
    if repeated := [
        label for label, count in pd.Series(labels[key]).value_counts().items() if count > 1 and label in used
    ]:
        raise InputError(f"{title} has several rows for {listing(repeated, 3)}. Keep one row per site.")
    return _typed(table.drop(columns=key)).reset_index(drop=True).reindex(rows[key])


def joined(tables: Iterable[pd.DataFrame], count: int) -> pd.DataFrame:
    """The columns of these tables of `count` sites. Of two with one name, the later is kept."""
    columns = {name: table[name].to_numpy() for table in tables for name in table if table[name].notna().any()}
    return pd.DataFrame(columns, index=range(count))


def coordinates(attributes: pd.DataFrame) -> tuple[str, str] | None:
    """The attributes that place the sites on a map, going by their names."""
    numbers = [str(name) for name in attributes.select_dtypes("number")]
    for pair in _COORDINATES:
        east, north = (next((name for name in numbers if known & set(words(name))), None) for known in pair)
        if east and north:
            return east, north
    return None


def _read(path: Path) -> pd.DataFrame:
    try:
        with path.open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path.name} has over {MOST_BYTES:,} bytes. Keep one row per site, and fewer columns.")
    try:
        if content.startswith(b"PK"):
            return pd.read_excel(io.BytesIO(content), dtype=object, engine="openpyxl")
        text = str(charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best() or "")
        separator = max("\t;,", key=text.partition("\n")[0].count)
        pattern = separator if separator in text else r"\s+"
        return pd.read_csv(io.StringIO(text), sep=pattern, dtype=object, keep_default_na=False, na_values=[""])
    except (ValueError, KeyError, OSError, csv.Error, zipfile.BadZipFile) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{path.name} is not a table ({cause}). Save it as CSV, with a row per site.") from None


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with numbers where a column holds them, and otherwise text."""

    def typed(column: pd.Series) -> pd.Series:
        reading = Reading("")
        with suppress(InputError):  # codes such as 7a among 7 and 8 are text
            if len(column) and (values := numbers_in(column, reading)) is not None:
                return pd.Series(without_gap_codes(values, str(column.name), reading), column.index)
        return column.astype(object).map(lambda cell: str(cell).strip() or None, na_action="ignore")

    return pd.DataFrame({name: typed(table[name]) for name in table}, table.index)
