"""The way from a background thread back to a browser tab."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc

_PATIENCE = 0.04  # seconds; every other tab waits as long


class Mailbox:
    """Runs functions on the tab's own thread, in order, with the changes of each sent together."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._loop = asyncio.get_running_loop()
        self._waiting: SimpleQueue[Callable[[], None]] = SimpleQueue()
        # Panel drops the changes that are made while the browser is still building the page.
        self._loaded = False
        pn.state.onload(self._open)

    def deliver(self, callback: Callable[[], None]) -> None:
        """Safe from any thread, which the document is not while it holds back its events."""
        self._waiting.put(callback)
        self._wake()

    def take_what_is_ready(self, expected: Callable[[], bool]) -> None:
        """Before the page is sent, so that results from the cache go with it and it is laid out only once."""
        deadline = time.monotonic() + 10 * _PATIENCE
        with suppress(Empty):
            while expected() and time.monotonic() < deadline:
                self._waiting.get(timeout=_PATIENCE)()

    def _open(self) -> None:
        self._loaded = True
        self._wake()

    def _wake(self) -> None:
        if self._loaded and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._document.add_next_tick_callback, self._empty)

    def _empty(self) -> None:
        while not self._waiting.empty():
            with set_curdoc(self._document), pn.io.hold(self._document, freeze=True):
                self._waiting.get()()
