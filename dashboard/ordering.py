"""A repair to Panel's queue of messages for the browser.

Panel 1.9 unblocks the queue after a write, even if a message joined it meanwhile. That message then waits for the
user's next action, and later ones overtake it: a zoom, say, is lost.
"""

from functools import cache
from typing import Any

from bokeh.document import Document
from panel.io import document as panel_document


@cache
def keep_messages_in_order() -> None:
    queue: Any = panel_document
    if not all(hasattr(queue, name) for name in ("_dispatch_msgs", "_WRITE_MSGS", "_WRITE_BLOCK")):
        return  # a Panel with another queue
    dispatch = queue._dispatch_msgs

    async def dispatch_and_keep_blocked(document: Document) -> None:
        await dispatch(document)
        if queue._WRITE_MSGS.get(document):
            queue._WRITE_BLOCK[document] = True

    queue._dispatch_msgs = dispatch_and_keep_blocked
