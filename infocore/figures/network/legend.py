"""The entries of a diagram's legend, which name only what is drawn."""

from dataclasses import dataclass

from infocore.figures.network.diagram import Diagram
from infocore.figures.network.marks import Mark, Scale
from infocore.figures.network.nodes import ROLES


@dataclass(frozen=True)
class Entry:
    symbol: str  # "+", "−", "grey", "dashed", "width", "ring" or a role
    text: str
    width: float = 2.0


def mark_entries(marks: list[Mark], scale: Scale) -> list[Entry]:
    signs = {mark.sign for mark in marks}
    entries = [Entry(sign, text) for sign, text in (("+", "rose"), ("−", "fell")) if sign in signs]
    if any(mark.level is None for mark in marks) and scale.quantity == "change":
        entries.append(Entry("grey", "no sure change"))
    return entries


def diagram_entries(diagram: Diagram) -> list[Entry]:
    marks, scale = [arrow.mark for arrow in diagram.arrows], diagram.scale
    entries = mark_entries(marks, scale)
    if any(mark.dashed for mark in marks):
        entries.append(Entry("dashed", "not significant", 1.3))
    if marks:
        entries.append(
            Entry("width", f"carries {scale.thickest / 2:g} nats", scale.width(scale.thickest / 2))
        )
    roles = {node.role for node in diagram.nodes}
    if len(roles) > 1:
        entries += [Entry(role, role) for role in ROLES if role in roles]
    if any(node.ringed for node in diagram.nodes):
        entries.append(Entry("ring", "change starts here"))
    return entries
