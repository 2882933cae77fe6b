"""Shares and spreads across sites as markup, which scrolls where a batch has many links."""

import pandas as pd

from infocore.figures.palette import Theme, run_colour
from infocore.figures.sites.shares import Shares, spread_names
from infocore.markup import Html, tag
from infocore.report.summary import nats

MOST_ROWS = 300


def share_bars(table: pd.DataFrame, shares: Shares, theme: Theme) -> Html:
    zero, cells = 0.5 if shares.left else 0.0, []
    for row in shares.rows(table).head(MOST_ROWS).to_dict("records"):
        marks = [tag("i", class_="room")]
        for sign, side in shares.sides.items():
            end = zero + sign * (1 - zero) * row[side.column] / row[shares.whole]
            marks.append(_span(min(zero, end), max(zero, end), shares.colour(sign, theme)))
        counts = [row[side.column] for side in shares.sides.values()]
        tip = ", ".join(f"{side.label} at {row[side.column]:,}" for side in shares.sides.values())
        count = f"{' | '.join(f'{count:,}' for count in counts)} of {row[shares.whole]:,}"
        cells += _row(row[shares.names], [*marks, _line(zero, "zero")], count, f"{tip} of {row[shares.whole]:,} sites")
    ends = [f"← {shares.left.label}", f"{shares.right.label} →"] if shares.left else ["0", "100%"]
    return _grid(ends, "Sites", cells)


def spread_boxes(spread: pd.DataFrame) -> Html:
    low, high = min(spread["p05"].min(), 0), max(spread["p95"].max(), 0)
    cells = []
    for place, (name, row) in enumerate(zip(spread_names(spread), spread.to_dict("records"), strict=True)):
        at = {key: (row[key] - low) / (high - low or 1) for key in ("p05", "p25", "median", "p75", "p95")}
        colour = run_colour(row["run"], place)
        marks = [
            _line(-low / (high - low or 1), "zero"),
            _span(at["p05"], at["p95"], colour, "whisker"),
            _span(at["p25"], at["p75"], colour),
            _line(at["median"], "median"),
        ]
        tip = "Median {}; the middle half, {} to {} nats".format(*(nats(row[key]) for key in ("median", "p25", "p75")))
        cells += _row(name, marks, f"{row['improvable']:,} of {row['sites']:,}", tip)
    return _grid([nats(low, decimals=2), nats(high, decimals=2)], "Improvable", cells)


def _span(start: float, end: float, colour: str, kind: str = "bar") -> Html:
    return tag("i", class_=kind, style=f"left: {start:.2%}; width: {end - start:.2%}; background: {colour}")


def _line(place: float, kind: str) -> Html:
    return tag("i", class_=kind, style=f"left: {place:.2%}")


def _row(name: str, marks: list[Html], count: str, tip: str) -> list[Html]:
    return [
        tag("span", name, class_="name", title=name),
        tag("div", *marks, class_="track", title=tip, role="img", aria_label=tip),
        tag("span", count, class_="count"),
    ]


def _grid(ends: list[str], counts: str, cells: list[Html]) -> Html:
    head = (
        tag("span"),
        tag("div", *(tag("span", end) for end in ends), class_="scale"),
        tag("span", counts, class_="count"),
    )
    return tag("div", tag("div", *head, *cells, class_="rows"), class_="scroll")
