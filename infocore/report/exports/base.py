"""What an export is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from infocore.figures.display import Display, Link
from infocore.figures.export import figure_bytes
from infocore.io.tables import table_csv
from infocore.report.findings import Findings


@dataclass(frozen=True, kw_only=True)
class Presentation:
    """What is on show, and the size at which to export it."""

    display: Display
    link: Link | None = None
    by: str | None = None  # how the record is split, if the user chose
    second: str | None = None  # the source that is set beside the link's, if the user chose
    width: str = "double"
    dpi: int = 300


Content = Callable[[Findings, Presentation, Iterable[str]], list[bytes]]  # a file for each format


@dataclass(frozen=True, eq=False)
class Export:
    name: str  # of the file, without its ending
    title: str
    formats: tuple[str, ...]
    content: Content
    offered: Callable[[Findings, Presentation], bool] = lambda findings, shown: True
    caption: Callable[[Findings, Presentation], str] | None = None  # figures have one


def of_figure(draw: Callable[[Findings, Presentation], Figure]) -> Content:
    def content(findings: Findings, shown: Presentation, formats: Iterable[str]) -> list[bytes]:
        figure = draw(findings, shown)
        return [figure_bytes(figure, format, shown.dpi) for format in formats]

    return content


def of_table(make: Callable[[Findings, Presentation], pd.DataFrame]) -> Content:
    return lambda findings, shown, formats: [table_csv(make(findings, shown))]
