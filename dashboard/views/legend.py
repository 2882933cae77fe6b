"""Legends as markup."""

import numpy as np

from infocore.figures.network.legend import Entry, legend_entries
from infocore.figures.network.marks import Scale
from infocore.figures.network.nodes import ROLES, fill_of, outline
from infocore.figures.network.scene import Scene
from infocore.figures.palette import Theme
from infocore.markup import Html, tag
from infocore.report.terms import term

_MARKERS = {"square": "M-3 -3h6v6h-6z", "circle": "M-3.4 0a3.4 3.4 0 1 0 0-.01z", "triangle": "M0 -4.5L4.2 3H-4.2z"}


def legend(*items: Html) -> Html:
    return tag("div", *items, class_="legend")


def line_item(text: str, colour: str, width: float = 2, dashes: tuple[int, ...] = (), marker: str = "") -> Html:
    pattern = " ".join(map(str, dashes)) or "none"
    line = tag("path", d="M-12 0H12", stroke=colour, stroke_width=width, stroke_dasharray=pattern)
    return _item(text, 24, line, tag("path", d=_MARKERS.get(marker, ""), fill=colour))


def network_legend(scene: Scene, theme: Theme, zoom: float) -> Html:
    entries = (_entry(entry, scene.scales[0], theme, zoom) for entry in legend_entries(scene))
    return legend(*(_bar(scale, theme) for scale in scene.scales), *entries)


def _bar(scale: Scale, theme: Theme) -> Html:
    ramp = tag("i", class_="ramp", style=f"background: linear-gradient(90deg, {', '.join(scale.ramp(theme))})")
    return tag("span", scale.title, tag("span", "0", style="margin-left: 4px"), ramp, f"{scale.ticks[-1]:g}")


def _entry(entry: Entry, scale: Scale, theme: Theme, zoom: float) -> Html:
    if entry.symbol in ("+", "−"):
        disc = tag("circle", r=6, fill="none", stroke=scale.ramp(theme)[2], stroke_width=1.2)
        sign = tag("path", d="M-3 0H3" + "M0 -3V3" * (entry.symbol == "+"), stroke=theme.ink, stroke_width=1.2)
        return _item(entry.text, 12, disc, sign)
    if entry.symbol in ROLES:
        return _item(entry.text, 22, _shape(outline(entry.symbol, 22, 12), fill_of(entry.symbol, theme), theme.muted))
    if entry.symbol == "ring":
        return _item(entry.text, 22, _shape(outline("flux", 22, 12), "none", theme.reds[-1], 2))
    if entry.symbol == "cell":
        return _item(entry.text, 12, _shape(outline("store", 12, 12), theme.grid, "none"))
    colour = theme.muted if entry.symbol == "width" else theme.quiet
    return line_item(entry.text, colour, entry.width * zoom, (4, 3) if entry.symbol == "dashed" else ())


def _shape(points: np.ndarray, fill: str, edge: str, width: float = 0.9) -> Html:
    corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return tag("polygon", points=corners, fill=fill, stroke=edge, stroke_width=width)


def _item(text: str, width: int, *drawing: Html) -> Html:
    return tag("span", tag("svg", *drawing, width=width, height=12, viewBox=f"{-width / 2} -6 {width} 12"), term(text))
