"""The web server behind `infocore serve`."""

import errno
import gc
import signal
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from bokeh.server.util import bind_sockets
from panel.io.server import get_server

from dashboard.page import page
from dashboard.sites.page import batch_page
from infocore.errors import InputError
from infocore.report.workspace import Workspace
from infocore.study import Study

_LOOPBACK = ("localhost", "127.0.0.1")


def serve(
    subject: Study | Workspace | Path | None,
    *,
    port: int,
    address: str,
    origins: Sequence[str],
    show: bool,
    announce: Callable[[str], None],
) -> None:
    """Serve the page, opened on a study, a workspace, a batch's folder or else a sample, until interrupted."""
    try:
        port = port or _free_port(address)
        server = get_server(
            lambda: batch_page(subject) if isinstance(subject, Path) else page(subject),
            port=port,
            address=address,
            websocket_origin=[*(f"{host}:{port}" for host in (*_LOOPBACK, address)), *origins],
            title="infocore",
            check_unused_sessions_milliseconds=2000,
        )
    except OSError as error:
        fix = "Choose another with --port." if error.errno == errno.EADDRINUSE else "Check --address and --port."
        raise InputError(f"Cannot listen on {address}, port {port}: {error.strerror}. {fix}") from None
    # Bokeh says this, to no purpose, whenever the browser echoes a control that was added to the page.
    warnings.filterwarnings("ignore", "reference already known")
    gc.freeze()  # Every full collection would go through all the libraries again, and stall each tab meanwhile.
    server.start()
    host = "localhost" if address in (*_LOOPBACK, "0.0.0.0") else address
    announce(f"infocore is at http://{host}:{port}/ (Ctrl+C stops it)")
    if show:
        server.io_loop.add_callback(server.show, "/")
    # Ending by a return, whichever signal asks for it, lets the uploaded files be removed.
    loop = server.io_loop.asyncio_loop  # type: ignore[attr-defined]
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(loop.stop))
    server.io_loop.start()


def _free_port(address: str) -> int:
    sockets, port = bind_sockets(address, 0)
    for socket in sockets:
        socket.close()
    return port
