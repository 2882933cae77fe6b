"""What the views share: text that stays text, cards, tables, and controls tied to the state."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import pandas as pd
import panel as pn
import panel_material_ui as mui

from dashboard.resources import ASSETS
from dashboard.state import State
from infocore.markup import Html, tag
from infocore.report.summary import nats
from infocore.report.terms import explained, heading_term, term

FONT = "Roboto, Helvetica, Arial, sans-serif"
CHOICE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": (8, 0), "size": "small"}
_TERMS_CSS = (ASSETS / "terms.css").read_text("utf-8")
_PAGE_CSS, _TABLE_CSS = ((ASSETS / name).read_text("utf-8") + _TERMS_CSS for name in ("page.css", "table.css"))


class Text:
    """A place for words. `pane` goes in a layout."""

    def __init__(self, content: str = "", **layout: Any) -> None:
        layout = {"sizing_mode": "stretch_width", "margin": 0, "styles": {"min-width": "0"}} | layout
        self.pane = pn.pane.HTML(disable_math=True, stylesheets=[_PAGE_CSS], **layout)
        self.show(content)

    def show(self, *content: str) -> None:
        self.pane.object = str(tag("div", *content))


class Drawn:
    """What a view last drew, so that it does not draw the same again."""

    def __init__(self) -> None:
        self._inputs: tuple[object, ...] = ()

    def differs(self, *inputs: object) -> bool:
        earlier, self._inputs = self._inputs, inputs
        return list(map(id, earlier)) != list(map(id, inputs))


def heading(subject: str, kind: str = "") -> Html:
    """What a card is about and, more lightly, what it shows of that."""
    return tag("h2", subject, tag("span", " ", term(kind)))


def quiet(sentence: str, kind: str = "") -> Html:
    """A sentence in small print, with its terms explained."""
    return tag("p", explained(sentence), class_=f"quiet {kind}".strip())


def plain_table(rows: pd.DataFrame) -> Html:
    """A short table. A title that ends in brackets gives its units a line of their own."""

    def cell(value: Any) -> Html:
        return tag("td", "" if pd.isna(value) else nats(value) if isinstance(value, float) else value)

    head = tag("tr", *(tag("th", column_title(title)) for title in rows))
    body = (tag("tr", *map(cell, row)) for row in rows.itertuples(index=False))
    return tag("div", tag("table", head, *body), class_="plain")


def column_title(title: str) -> Html:
    name, _, units = title.partition(" (")
    return tag("span", heading_term(name), tag("small", heading_term(units.removesuffix(")"))))


def problem(message: str) -> str:
    return tag("p", message, class_="problem", role="alert") if message else ""


def card(*children: Any, **layout: Any) -> pn.Column:
    styles = {
        "border": "1px solid #8888883A",
        "border-radius": "8px",
        "padding": "8px 12px",
        "min-width": "0",
    }
    return pn.Column(*children, sizing_mode="stretch_both", styles=styles, **layout)


def side_by_side(wide: list[Any], narrow: list[Any], min_height: int = 380) -> pn.Row:
    """A tab's content, in the columns of the network and of the evidence above it."""
    left = pn.Column(*wide, sizing_mode="stretch_width", margin=(8, 0), styles={"min-width": "0"})
    return pn.Row(
        left, pn.Column(*narrow, width=390), sizing_mode="stretch_width", min_height=min_height, styles={"gap": "18px"}
    )


def table(**options: Any) -> pn.widgets.Tabulator:
    return pn.widgets.Tabulator(
        pd.DataFrame(),
        show_index=False,
        theme="simple",
        layout="fit_columns",
        sizing_mode="stretch_width",
        pagination=None,
        stylesheets=[_TABLE_CSS],
        margin=0,
        **options,
    )


def fill(widget: pn.widgets.Tabulator, rows: pd.DataFrame, titles: dict[str, str], **options: Any) -> None:
    """Show `rows`, with their text and the `titles` as text."""
    formatters = {column: {"type": "plaintext"} for column in rows} | options.pop("formatters", {})
    # Tabulator reads a title as markup.
    titles = {column: title if isinstance(title, Html) else escape(title) for column, title in titles.items()}
    look = {"titles": titles, "formatters": formatters, **options}
    # A new look builds the table anew in the browser, so only what differs is sent.
    widget.param.update(value=rows, **{name: value for name, value in look.items() if getattr(widget, name) != value})


def several(label: str, **options: Any) -> mui.MultiChoice:
    """A choice of several names."""
    compact = {"& .MuiSelect-select": {"padding": "6px 32px 6px 14px", "minHeight": "22px"}}
    level = 'label[data-shrink="false"] { transform: translate(10px, 8px) !important; }'
    options |= {"sizing_mode": "stretch_width", "sx": compact, "stylesheets": [level]}
    return mui.MultiChoice(label=label, searchable=True, **options)


def bar_button(label: str, action: Callable[[], None]) -> mui.Button:
    """A button for the dark bar at the top."""
    style = {"color": "white", "borderColor": "#FFFFFF55", "&.Mui-disabled": {"color": "#FFFFFF55"}}
    return mui.Button(
        label=label, variant="outlined", sx=style, align="center", margin=(0, 6), on_click=lambda _: action()
    )


def follow(state: State, names: str, update: Callable[[], None], later: bool = False) -> None:
    """Call `update` when one of the parameters `names` changes, and now if the first is set.

    With `later` it waits a turn, so that the network is drawn first.
    """
    call = partial(pn.state.execute, update, schedule=True) if later else update
    state.param.watch(lambda *_: call(), names.split())
    if getattr(state, names.split()[0]) is not None:
        call()


def control(
    widget: Any,
    state: State,
    names: str,
    read: Callable[[], dict[str, Any]],
    write: Callable[[Any], None],
    later: bool = False,
) -> Any:
    """`widget`, with the properties that `read` takes from the state. What is entered goes to `write`."""
    reading = False

    def refresh() -> None:
        nonlocal reading
        reading = True
        try:
            widget.param.update(read())
        finally:
            reading = False

    widget.param.watch(lambda event: None if reading else write(event.new), "value")
    follow(state, names, refresh, later)
    return widget
