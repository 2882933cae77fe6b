"""What every page has: the bar, the two themes, and a plain word if it cannot be built."""

import builtins
import importlib
from collections.abc import Callable, Sequence
from typing import Any

import panel as pn
import panel_material_ui as mui

from dashboard.jobs import as_input_error
from dashboard.memory import released_on_close
from dashboard.ordering import keep_messages_in_order
from dashboard.resources import ASSETS
from dashboard.views.curves import AXIS_THEME
from dashboard.views.parts import Text, problem
from infocore.figures.palette import DARK, LIGHT, Theme

_BAR = "#16324A"


def built(build: Callable[[], mui.Page]) -> mui.Page:
    """The page that `build` makes, or one that says why there is none. Panel would show the browser a traceback."""
    keep_messages_in_order()
    if hasattr(builtins, "__IPYTHON__"):
        # There pn.extension would also write Panel's scripts, which come from other hosts, into the notebook.
        importlib.import_module("panel.models.tabulator")
        pn.config.respect_explicit_sizing = True
    else:
        pn.extension("tabulator", respect_explicit_sizing=True)
    assert pn.state.curdoc is not None
    pn.state.curdoc.theme = AXIS_THEME
    try:
        return build()
    except Exception as error:
        return frame([], [Text(problem(str(as_input_error(error)))).pane])


def frame(header: Sequence[object], body: Sequence[object], state: Any = None, **options: Any) -> mui.Page:
    """The `theme` of `state` follows the page's."""
    page = mui.Page(
        title="infocore",
        logo=str(ASSETS / "logo.svg"),
        favicon=str(ASSETS / "logo.svg"),
        header=[pn.Row(*header, sizing_mode="stretch_width")],
        main=[pn.Column(*body, sizing_mode="stretch_width", margin=(0, 14))],
        busy_indicator=None,
        theme_config={"light": _material(LIGHT), "dark": _material(DARK)},
        sx={
            "& .MuiToolbar-root": {"minHeight": "52px"},
            "& .header": {"background": _BAR, "color": "white", "boxShadow": "none"},
            "& .title": {"fontSize": "19px", "fontWeight": 600},
        },
        **options,
    )

    def follow_theme(*_: object) -> None:
        state.theme = DARK if page.dark_theme else LIGHT

    if state is not None:
        page.param.watch(follow_theme, "dark_theme")
        follow_theme()
    return released_on_close(page)


def _material(theme: Theme) -> dict[str, object]:
    return {
        "palette": {
            "primary": {"main": theme.accent},
            "background": {"default": theme.paper, "paper": theme.paper},
            "text": {"primary": theme.ink, "secondary": theme.muted},
        },
        "typography": {"fontSize": 12, "button": {"textTransform": "none"}},
        "shape": {"borderRadius": 6},
    }
