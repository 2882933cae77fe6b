"""Keys that step through the rows of a table."""

from collections.abc import Callable
from typing import Any

from panel.custom import Child, JSComponent


class RowKeys(JSComponent):
    """Around a Tabulator. `step` gets the rows by which a key moves, and the order in which they are now sorted."""

    child = Child()
    step: Callable[[int, list[int]], None]

    _esm = """
    const STEPS = {ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -1e9, End: 1e9}

    export function render({model, view}) {
        const box = document.createElement("div")
        box.setAttribute("role", "group")
        box.setAttribute("aria-label", "Links. The arrow keys select one.")
        box.append(model.get_child("child"))
        box.addEventListener("keydown", event => {
            if (!(event.key in STEPS)) return
            event.preventDefault()
            event.stopPropagation()
            const order = view.child_views[0].tabulator.getData("active").map(row => row._index)
            model.send_msg({rows: STEPS[event.key], order})
        }, true)
        box.addEventListener("click", () => setTimeout(() => {
            view.child_views[0].tabulator.rowManager.element.focus({preventScroll: true})
        }), true)
        return box
    }
    """

    def _handle_msg(self, data: Any) -> None:
        self.step(int(data["rows"]), [int(row) for row in data["order"]])
