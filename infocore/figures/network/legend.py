"""The entries of a diagram's legend, which name only what is drawn."""

from dataclasses import dataclass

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
    marks, first = scene.marks, scene.panels[0].geometry
    entries, scale = _signs(marks), first.scale
    unchanged = scale.quantity == "change" and any(mark.level is None for mark in first.marks)
    if isinstance(first, Matrix):
        in_runs = [
            mark for panel in scene.panels if panel.geometry.scale.quantity != "change" for mark in panel.geometry.marks
        ]
        quiet = _doubt(in_runs)
        if unchanged:
            quiet = "no sure change or link" if quiet else "no sure change"
        return entries + [Entry("cell", quiet)] * bool(quiet)
    if unchanged:
        entries.append(Entry("grey", "no sure change"))
    if any(mark.dashed for mark in marks):
        entries.append(Entry("dashed", _doubt(marks), 1.3))
    if marks:
        entries.append(Entry("width", f"carries {scale.thickest / 2:g} nats", scale.width(scale.thickest / 2)))
    roles = {node.role for node in scene.nodes}
    if len(roles) > 1:
        entries += [Entry(role, role) for role in ROLES if role in roles]
    if rings := sum(node.ringed for node in scene.nodes):
        entries.append(Entry("ring", "change starts here" if rings == 1 else "its own rule changed"))
    return entries
