"""A variable as a box around its label."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from numpy.typing import NDArray

from infocore.figures.palette import Theme
from infocore.figures.style import FONT as FAMILY

Points = NDArray[np.float64]

UNDECLARED = "no declared role"
ROLES = ("forcing", "store", "flux", UNDECLARED)
FONT = 12.0
LINE_HEIGHT = 1.2
RING = 4.5  # from a node's edge to the ring around it
MOST_IDLE = 16  # in a larger network, a variable with no shown link is left out
_LINE, _LONGEST_WORD, _MOST_LINES = 11, 24, 3


@dataclass(frozen=True, kw_only=True)
class Node:
    name: str
    text: str
    role: str
    width: float
    height: float
    x: float = 0.0
    y: float = 0.0
    ringed: bool = False
    faded: bool = False

    def outline(self, margin: float = 0.0) -> Points:
        return outline(self.role, self.width + 2 * margin, self.height + 2 * margin) + np.array([self.x, self.y])


@lru_cache(maxsize=1024)
def sized_node(name: str, label: str, role: str) -> Node:
    text = wrapped(label)
    lines = text.split("\n")
    width = max(map(text_width, lines)) + (16 if role == "store" else 22)
    height = len(lines) * FONT * LINE_HEIGHT + 14
    return Node(name=name, text=text, role=role or UNDECLARED, width=max(width, 46), height=height)


def fill_of(role: str, theme: Theme) -> str:
    return theme.nodes.get(role, theme.paper)


def outline(role: str, width: float, height: float) -> Points:
    """A hexagon for a forcing, a box for a store, a rounded box for a flux, else a box with cut corners."""
    x, y = width / 2, height / 2
    if role == "forcing":
        return np.array([(-x, 0), (8 - x, -y), (x - 8, -y), (x, 0), (x - 8, y), (8 - x, y)])
    radius = min(y / 2, 5.0) if role == UNDECLARED else 2.0 if role == "store" else min(y, 14.0)
    angles = np.linspace(0, np.pi / 2, 2 if role == UNDECLARED else 7) + np.arange(4)[:, None] * np.pi / 2
    centres = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * (x - radius, y - radius)
    return (centres[:, None] + radius * np.stack([np.cos(angles), np.sin(angles)], -1)).reshape(-1, 2)


def wrapped(label: str) -> str:
    """A label on a few short lines. A very long one loses its middle, since names differ at their ends."""
    words = " ".join(piece for word in label.split() for piece in _pieces(word))
    count = min(-(-len(words) // _LINE), _MOST_LINES)
    for width in range(1, _LONGEST_WORD + 1):
        lines = textwrap.wrap(words, width, break_long_words=False, break_on_hyphens=False)
        if len(lines) <= count:
            break
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES - 1], "…" + lines[-1]]
    return "\n".join(lines)


def _pieces(word: str) -> list[str]:
    """A very long word, cut after underscores and before capitals where it has them."""
    if len(word) <= _LONGEST_WORD:
        return [word]
    joints = [joint.start() for joint in re.finditer(r"(?<=[_.-])|(?<=[a-z])(?=[A-Z])", word)]
    near = [joint for joint in joints if 4 <= joint <= _LONGEST_WORD]
    cut = min(near, key=lambda joint: abs(joint - len(word) / 2), default=_LONGEST_WORD)
    return [word[:cut], *_pieces(word[cut:])]


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    font = FontProperties(family=[FAMILY], size=FONT)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


def boxes(nodes: Sequence[Node]) -> tuple[Points, Points]:
    """The centre and the half size of each node."""
    table = np.array([(node.x, node.y, node.width / 2, node.height / 2) for node in nodes]).reshape(-1, 4)
    return table[:, :2], table[:, 2:]
