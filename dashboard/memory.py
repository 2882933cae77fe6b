"""Giving back what a closed tab held."""

import asyncio
import ctypes
import sys

import panel as pn
import panel_material_ui as mui
from panel.io.document import GC_DEBOUNCE
from panel.util import edit_readonly


def released_on_close(page: mui.Page) -> mui.Page:
    """`page`, so that nothing holds it once its tab has closed."""
    # A Page follows the whole server's `busy`. That keeps it alive for good, and tells it of every other tab's click.
    with edit_readonly(page):
        page.busy = False
    loop = asyncio.get_running_loop()

    def closed(_: object) -> None:
        loop.call_later(2 * GC_DEBOUNCE + 1, _trim)  # after Panel has collected the garbage

    pn.state.on_session_destroyed(closed)
    return page


def _trim() -> None:
    """glibc keeps freed memory for itself, in a heap for each thread, until it is asked for it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
