"""The entries of a diagram's legend, which name only what is drawn."""

from dataclasses import dataclass

from infocore.figures.network.diagram import Diagram
from infocore.figures.network.marks import Mark
from infocore.figures.network.matrix import Matrix
from infocore.figures.network.nodes import ROLES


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


def matrix_entries(matrix: Matrix) -> list[Entry]:
    marks = matrix.marks
    quiet = Entry("cell", "no sure change" if matrix.scale.quantity == "change" else _doubt(marks))
    return _signs(marks) + [quiet] * any(mark.level is None for mark in marks)


def diagram_entries(diagram: Diagram) -> list[Entry]:
    marks, scale = diagram.marks, diagram.scale
    entries = _signs(marks)
    if any(mark.level is None for mark in marks) and scale.quantity == "change":
        entries.append(Entry("grey", "no sure change"))
    if any(mark.dashed for mark in marks):
        entries.append(Entry("dashed", _doubt(marks), 1.3))
    if marks:
        entries.append(Entry("width", f"carries {scale.thickest / 2:g} nats", scale.width(scale.thickest / 2)))
    roles = {node.role for node in diagram.nodes}
    if len(roles) > 1:
        entries += [Entry(role, role) for role in ROLES if role in roles]
    if rings := sum(node.ringed for node in diagram.nodes):
        entries.append(Entry("ring", "change starts here" if rings == 1 else "its own rule changed"))
    return entries
