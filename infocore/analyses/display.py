"""How a result appears in a notebook: as a ranked table, where xarray would show only its structure."""

import json
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import xarray as xr

from infocore.errors import listing
from infocore.markup import Html, tag
from infocore.study.display import MOST_ROWS, folded, notebook_block, notebook_table

# A result that has all of a kind's columns gets its title, and is ranked by its flag and then by its amount.
_KINDS = {
    "Transfer entropy along each link": (
        ("before", "after", "observed", "change", "low", "high", "changed", "significant", "lag", "verdict"),
        ("changed", "change", "significant", "before", "after", "observed"),
    ),
    "Process network": (("information", "lag", "p", "q", "significant", "samples"), ("significant", "information")),
    "Where the change starts": (("score", "changed", "q", "parent"), ("changed", "score")),
    "Missing information": (("missing", "low", "high", "improvable", "captured", "benchmark", "samples"), ()),
    "Changes under other choices": (("change", "least", "most", "robust", "spread", "beyond_spread"), ("change",)),
}


def show_results_as_tables() -> None:
    """Tell IPython, if it is running. Results stay plain Datasets, and other Datasets look as they did."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None:
        formatter = shell.display_formatter.formatters["text/html"]
        if xr.Dataset not in formatter.type_printers:
            formatter.for_type(xr.Dataset, _dataset_html)


def _dataset_html(data: xr.Dataset) -> str:
    if {"infocore_version", "settings"} <= data.attrs.keys():
        # The user may have made anything of a result, and its attributes outlast that.
        with suppress(ValueError, KeyError, TypeError):
            return result_html(data)
    return data._repr_html_()


def result_html(result: xr.Dataset) -> Html:
    title, table = _table(result)
    in_nats = [name for name in table if name in result and result[name].attrs.get("units") == "nats"]
    rows = [list(map(_cell, row)) for row in table.head(MOST_ROWS).itertuples(index=False)]
    settings = json.loads(result.attrs["settings"])
    return notebook_block(
        title,
        notebook_table(table.columns, rows, len(table)),
        tag("p", f"In nats: {listing(in_nats)}.") if in_nats else "",
        folded("Notes", result.attrs.get("notes", "").splitlines()),
        folded("Settings", [f"{name}: {value}" for name, value in settings.items() if value != []]),
        tag("details", tag("summary", "The whole Dataset"), Html(result._repr_html_())),
    )


def _table(result: xr.Dataset) -> tuple[str, pd.DataFrame]:
    title = next((title for title, (columns, _) in _KINDS.items() if set(columns) <= set(result.data_vars)), "")
    shapes = [variable.dims for variable in result.data_vars.values()]
    dims = max(shapes, key=shapes.count)
    alike = [str(name) for name, variable in result.data_vars.items() if variable.dims == dims]
    columns, order = _KINDS.get(title, (alike, ()))
    names = [name for name in dict.fromkeys([*columns, "unresolved", "analysed"]) if name in alike]
    chosen = result[names].reset_coords(drop=True)
    table = chosen.to_dataframe(dims).reset_index() if dims else chosen.to_pandas().to_frame().T.infer_objects()
    if "analysed" in table:
        table = table[table.pop("analysed")]
    table = table.sort_values(list(order), key=lambda column: -column.astype(float).abs(), kind="stable")
    filled = [name for name in table if (table[name].notna() & (table[name] != "")).any()]
    return title or "Result", table[filled]


def _cell(value: object) -> object:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:,.0f}" if value.is_integer() or abs(value) > 999 else f"{value:.3g}"
    return value
