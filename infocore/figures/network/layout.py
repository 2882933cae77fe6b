"""Where the nodes go: in layers from the forcings to the outputs, or on a circle."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from infocore.figures.display import Link
from infocore.figures.network.nodes import Node, Points, boxes

UPRIGHT = "upright"  # the layered layout, from top to bottom
ASPECT = 1.85  # of the room that the page and a two-column figure give a diagram
CLEARANCE = 22.0  # the least room between two nodes
_LAYER_GAP = 50.0
_COLUMN_WIDTH = 560.0


@lru_cache(maxsize=64)
def placed(nodes: tuple[Node, ...], links: tuple[Link, ...], layout: str, structural: bool) -> tuple[Node, ...]:
    """`nodes` with positions. `links` come strongest first; `structural` ones are a model's own."""
    layers = _layers(nodes, links, structural)
    if layout == "circular":
        centres = _circle(nodes, np.argsort(layers, kind="stable"))
    else:
        index = {node.name: place for place, node in enumerate(nodes)}
        ends = np.array(sorted((index[source], index[target]) for source, target in links), int).reshape(-1, 2)
        room = min(_across(nodes), 5) if layout == UPRIGHT else 5
        rows = _outlet_centred(layers, _rows(layers, ends, room), ends)
        centres = (_column if layout == UPRIGHT else _grid)(nodes, layers, rows)
    return tuple(replace(node, x=float(x), y=float(y)) for node, (x, y) in zip(nodes, centres, strict=True))


def moved(nodes: list[Node], positions: Mapping[str, tuple[float, float]]) -> list[Node]:
    """`nodes` with some at the user's `positions`, or at the nearest place that overlaps no other."""
    settled = {node.name: node for node in nodes if node.name not in positions}
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    spiral = (np.arange(0, 2000, 8.0)[:, None, None] * np.c_[np.cos(angles), np.sin(angles)]).reshape(-1, 2)
    for node in (node for node in nodes if node.name in positions):
        centres, halves = boxes(list(settled.values()))
        places = spiral + positions[node.name]
        needed = halves + np.array([node.width, node.height]) / 2 + CLEARANCE
        free = (np.abs(places[:, None] - centres) >= needed).any(-1).all(-1)
        x, y = places[free.argmax()]
        settled[node.name] = replace(node, x=float(x), y=float(y))
    return [settled[node.name] for node in nodes]


def _layers(nodes: tuple[Node, ...], links: tuple[Link, ...], structural: bool) -> NDArray[np.int_]:
    """Each node's longest path from a forcing, once the weakest link of each cycle is set aside."""
    graph = nx.DiGraph()
    graph.add_nodes_from(node.name for node in nodes)
    for source, target in links:
        if not nx.has_path(graph, target, source):
            graph.add_edge(source, target)
    depth = {name: level for level, names in enumerate(nx.topological_generations(graph)) for name in names}
    driven = np.array([node.role != "forcing" for node in nodes])
    depths = np.array([depth[node.name] for node in nodes])
    depths = np.where(driven, np.maximum(depths, 0 if driven.all() else 1), 0)
    tallest = max(3, math.ceil(math.sqrt(len(nodes)) * 1.15))
    if structural and depths.max() < 9 and np.bincount(depths).max() <= tallest + 2:
        return np.unique(depths, return_inverse=True)[1]
    # A dense network would be one long chain, so its order is dealt into layers of equal height.
    layers, used = np.zeros(len(nodes), int), 0
    for group in (np.flatnonzero(~driven), np.flatnonzero(driven)):
        count = max(math.ceil(group.size / tallest), min(np.unique(depths[group]).size, 3))
        order = group[np.argsort(depths[group], kind="stable")]
        layers[order] = used + np.arange(group.size) * count // max(group.size, 1)
        used += count
    return layers


def _rows(layers: NDArray[np.int_], ends: NDArray[np.int_], room: int) -> NDArray[np.int_]:
    """A row for each node, found by moving one node at a time to wherever the drawing is least tangled."""
    heights = np.bincount(layers)
    count = max(heights.max(), room if len(layers) <= 14 else 0)
    starts = 24 if len(layers) <= 14 else 2
    random = np.random.default_rng(0)
    rows = np.zeros((starts, len(layers)), int)
    for layer, height in enumerate(heights):
        rows[:, layers == layer] = random.random((starts, count)).argsort()[:, :height]
    for node in np.tile(np.argsort(layers, kind="stable"), 3):
        row = np.arange(count)[:, None]
        taken = (layers == layers[node]) & (rows[:, None] == row)
        trials = np.where(taken, rows[:, None, node, None], rows[:, None])
        trials[..., node] = row.T
        costs = _tangle(layers + 0.7j * trials.reshape(-1, len(layers)), ends).reshape(starts, count)
        rows = trials[np.arange(starts), costs.argmin(1)]
    return np.unique(rows[costs.min(1).argmin()], return_inverse=True)[1]


def _outlet_centred(layers: NDArray[np.int_], rows: NDArray[np.int_], ends: NDArray[np.int_]) -> Points:
    """`rows`, with a node that is alone in the last layer put midway between its sources."""
    heights, last = rows.astype(float), np.flatnonzero(layers == layers.max())
    if last.size == 1 and (sources := rows[ends[ends[:, 1] == last[0], 0]]).size:
        heights[last] = (sources.min() + sources.max()) / 2
    return heights


def _tangle(points: NDArray[np.complex128], ends: NDArray[np.int_]) -> Points:
    """For each row of `points`: crossings, nodes in a straight link's way, and length."""
    start = points[:, ends[:, 0], None]
    step = points[:, ends[:, 1], None] - start
    seen = (points[:, None] - start) / step  # each node, from a link that runs from 0 to 1
    in_the_way = (np.abs(seen.real - 0.5) < 0.49) & (np.abs(seen.imag * np.abs(step)) < 0.3)
    straddles = seen.imag[..., ends[:, 0]] * seen.imag[..., ends[:, 1]] < -1e-9
    crossings = (straddles & straddles.transpose(0, 2, 1)).sum((1, 2)) / 2
    return crossings + 2.5 * in_the_way.sum((1, 2)) + 0.25 * (np.abs(step) ** 1.5).sum((1, 2))


def _grid(nodes: tuple[Node, ...], layers: NDArray[np.int_], rows: Points) -> Points:
    sizes = 2 * boxes(list(nodes))[1]
    widths = np.array([sizes[layers == layer, 0].max() for layer in range(layers.max() + 1)])
    pitch = sizes[:, 1].max() + CLEARANCE + 8
    # Spare room goes to the gaps, so that the diagram fills its frame.
    spare = max(ASPECT * pitch * (rows.max() + 1), 620) - widths.sum()
    gap = np.clip(spare / max(widths.size - 1, 1), _LAYER_GAP, 170)
    width = widths.sum() + gap * (widths.size - 1)
    steps = max(rows.max(), 1)
    pitch = max(pitch, min((width / ASPECT - pitch) / steps, 210 / steps**0.5))
    return np.c_[(np.cumsum(widths + gap) - widths / 2)[layers], rows * pitch]


def _across(nodes: tuple[Node, ...]) -> int:
    """How many of these nodes fit side by side in one column of a journal."""
    return max(int(_COLUMN_WIDTH / (max(node.width for node in nodes) + CLEARANCE)), 2)


def _column(nodes: tuple[Node, ...], layers: NDArray[np.int_], rows: Points) -> Points:
    width, height = 2 * boxes(list(nodes))[1].max(0)
    if rows.max() >= (across := _across(nodes)):
        # Layers too wide for a column run on over several lines.
        layers, places = np.divmod(np.lexsort((rows, layers)).argsort(), across)
        rows = places.astype(float)
    return np.c_[rows * max(width + CLEARANCE, 230 / max(rows.max(), 1)), layers * (height + 0.8 * _LAYER_GAP)]


def _circle(nodes: tuple[Node, ...], order: NDArray[np.int_]) -> Points:
    angles = np.empty(len(nodes))
    angles[order] = np.pi + np.arange(len(nodes)) * 2 * np.pi / len(nodes)
    unit = np.c_[1.4 * np.cos(angles), np.sin(angles)]
    halves = boxes(list(nodes))[1]
    first, second = np.triu_indices(len(nodes), 1)
    apart = np.maximum(np.abs(unit[first] - unit[second]), 1e-9)
    return unit * ((halves[first] + halves[second] + CLEARANCE) / apart).min(-1).max(initial=160)
