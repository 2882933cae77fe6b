"""Keys that step through the rows of a table."""

from collections.abc import Callable
from typing import Any

from panel.custom import Child, JSComponent


class RowKeys(JSComponent):
    """While the focus is in `child`, `step` gets the rows by which an arrow, Page Up, Page Down, Home or End moves."""

    child = Child()
    step: Callable[[int], None]

    _esm = """
    const STEPS = {ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -1e9, End: 1e9}

    export function render({model}) {
        const box = document.createElement("div")
        box.setAttribute("role", "group")
        box.setAttribute("aria-label", "Links. The arrow keys select one.")
        box.append(model.get_child("child"))
        box.addEventListener("keydown", event => {
            if (!(event.key in STEPS)) return
            event.preventDefault()
            event.stopPropagation()
            model.send_msg(STEPS[event.key])
        }, true)
        return box
    }
    """

    def _handle_msg(self, data: Any) -> None:
        self.step(int(data))
