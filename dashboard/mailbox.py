"""The way from a background thread back to a browser tab."""

import asyncio
from collections import deque
from collections.abc import Callable

import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc

from dashboard.views.plots import flush_soon


class Mailbox:
    """Runs functions on the tab's own thread, in order, with the changes of each sent together."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._loop = asyncio.get_running_loop()
        self._waiting: deque[Callable[[], None]] = deque()
        # Panel drops the changes that are made while the browser is still building the page.
        self._loaded = False
        pn.state.onload(self._open)

    def deliver(self, callback: Callable[[], None]) -> None:
        """Safe from any thread, which the document is not while it holds back its events."""
        self._waiting.append(callback)
        self._wake()

    def _open(self) -> None:
        self._loaded = True
        self._wake()

    def _wake(self) -> None:
        if self._loaded and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._document.add_next_tick_callback, self._empty)

    def _empty(self) -> None:
        while self._waiting:
            with set_curdoc(self._document), pn.io.hold(self._document):
                self._waiting.popleft()()
        flush_soon(self._document)
