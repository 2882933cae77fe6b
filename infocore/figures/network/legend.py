"""The entries of a diagram's legend, which name only what is drawn."""

from dataclasses import dataclass

from infocore.figures.network.diagram import Diagram
from infocore.figures.network.marks import Mark
from infocore.figures.network.matrix import Matrix
from infocore.figures.network.nodes import ROLES
from infocore.figures.network.scene import Scene


@dataclass(frozen=True)
class Entry:
    symbol: str  # "+", "−", "grey", "cell", "dashed", "width", "ring" or a role
    text: str
    width: float = 2.0


def _signs(marks: list[Mark]) -> list[Entry]:
    signs = {mark.sign for mark in marks}
    return [Entry(sign, text) for sign, text in (("+", "rose"), ("−", "fell")) if sign in signs]


def _doubt(marks: list[Mark]) -> str:
    kinds = {"unresolved" if mark.unresolved else "not significant" for mark in marks if mark.dashed}
    return " or ".join(sorted(kinds))


def legend_entries(scene: Scene) -> list[Entry]:
    geometries = [panel.geometry for panel in scene.panels]
    diagrams = [geometry for geometry in geometries if isinstance(geometry, Diagram)]
    return diagram_entries(*diagrams) if diagrams else _matrix_entries(*geometries)


def _unchanged(geometry: Diagram | Matrix) -> bool:
    return geometry.scale.quantity == "change" and any(mark.level is None for mark in geometry.marks)


def _matrix_entries(*matrices: Diagram | Matrix) -> list[Entry]:
    quiet = _doubt([mark for each in matrices if each.scale.quantity != "change" for mark in each.marks])
    if _unchanged(matrices[0]):
        quiet = "no sure change or link" if quiet else "no sure change"
    return _signs(matrices[0].marks) + [Entry("cell", quiet)] * bool(quiet)


def diagram_entries(first: Diagram, *others: Diagram) -> list[Entry]:
    marks, scale = [mark for each in (first, *others) for mark in each.marks], first.scale
    entries = _signs(marks)
    if _unchanged(first):
        entries.append(Entry("grey", "no sure change"))
    if any(mark.dashed for mark in marks):
        entries.append(Entry("dashed", _doubt(marks), 1.3))
    if marks:
        entries.append(Entry("width", f"carries {scale.thickest / 2:g} nats", scale.width(scale.thickest / 2)))
    roles = {node.role for node in first.nodes}
    if len(roles) > 1:
        entries += [Entry(role, role) for role in ROLES if role in roles]
    if rings := sum(node.ringed for node in first.nodes):
        entries.append(Entry("ring", "change starts here" if rings == 1 else "its own rule changed"))
    return entries
