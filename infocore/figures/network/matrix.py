"""The geometry of a comparison as a matrix, a row for each source and a column for each target."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from infocore.figures.display import Display, Link, labels, link_table, shortened, shown_links
from infocore.figures.network.marks import Mark, Scale, link_marks
from infocore.figures.network.nodes import FONT, MOST_IDLE, Points, text_width
from infocore.figures.palette import Theme

CELL = 19.5
_LONGEST = 30
_SLANT = 45.0
_SQUARE = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])


@dataclass(frozen=True)
class Cell:
    mark: Mark
    x: float
    y: float

    def outline(self, margin: float = -1.0) -> Points:
        return _SQUARE * (CELL / 2 + margin) + (self.x, self.y)


@dataclass(frozen=True)
class Label:
    name: str | None  # None for the title of an axis
    text: str
    x: float
    y: float
    align: str
    angle: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Matrix:
    cells: list[Cell]
    labels: list[Label]
    grid: list[Points]
    scale: Scale
    extent: tuple[Points, Points]  # the top left corner, and the size

    @property
    def marks(self) -> list[Mark]:
        return [cell.mark for cell in self.cells]

    def link_at(self, point: Points, reach: float) -> Link | None:
        """The link whose cell's centre is nearest to `point`, if that is in the cell or within `reach`."""
        gaps = [max(abs(cell.x - point[0]), abs(cell.y - point[1])) for cell in self.cells]
        near = min(gaps, default=np.inf) <= max(reach, CELL / 2)
        return self.marks[int(np.argmin(gaps))].link if near else None

    def fill(self, cell: Cell, theme: Theme) -> str:
        return theme.grid if cell.mark.level is None else self.scale.colour(cell.mark, theme)


def matrix(comparison: xr.Dataset, display: Display, quantity: str | None = None) -> Matrix:
    """The shown links, coloured by `quantity` or else by the display's."""
    marks, scale = link_marks(comparison, display, quantity or display.quantity)
    texts = {name: shortened(label, _LONGEST) for name, label in labels(comparison).items()}
    links = shown_links(comparison, display) if len(texts) > MOST_IDLE else link_table(comparison)
    rows, columns = (_places(texts, set(links[end])) for end in ("source", "target"))
    right, bottom = len(columns) * CELL, len(rows) * CELL
    longest = max(map(text_width, texts.values())) + FONT
    rise = longest * np.sin(np.radians(_SLANT)) + FONT
    return Matrix(
        cells=[Cell(mark, columns[mark.link[1]], rows[mark.link[0]]) for mark in marks],
        labels=[
            *(Label(name, texts[name], -6, y, "right") for name, y in rows.items()),
            *(Label(name, texts[name], x, -7, "left", _SLANT) for name, x in columns.items()),
            Label(None, "Source", -longest - FONT / 2, bottom / 2, "center", 90),
            Label(None, "Target", right / 2, bottom + FONT, "center"),
        ],
        grid=[np.array([(x, 0), (x, bottom)]) for x in np.arange(len(columns) + 1) * CELL]
        + [np.array([(0, y), (right, y)]) for y in np.arange(len(rows) + 1) * CELL],
        scale=scale,
        extent=(
            np.array([-longest - 2 * FONT, -rise]),
            np.array([longest + FONT + right + rise, rise + bottom + 2 * FONT]),
        ),
    )


def _places(texts: dict[str, str], used: set[str]) -> dict[str, float]:
    names = [name for name in texts if name in used]
    return {name: (place + 0.5) * CELL for place, name in enumerate(names)}
