"""The server behind `infocore.dashboard`. It has a thread of its own, so that the notebook's cells go on running."""

import asyncio
import logging
import secrets
import threading
import warnings
from collections import OrderedDict
from concurrent.futures import Future
from functools import cache

import panel as pn
from panel.io.server import get_server
from panel.viewable import Viewable

from dashboard.page import page
from dashboard.views.parts import Text
from infocore.errors import InputError
from infocore.markup import tag
from infocore.report.workspace import Workspace
from infocore.study import Study

MOST_STUDIES = 8  # a cell that is run again and again must not fill the memory

_offered: OrderedDict[str, Study | Workspace] = OrderedDict()


def offer(study: Study | Workspace, port: int) -> tuple[int, str]:
    """The port and the query of a page on `study`. Its key keeps out the machine's other users and other sites."""
    port, key = _server(port), secrets.token_urlsafe(16)
    _offered[key] = study
    while len(_offered) > MOST_STUDIES:
        _offered.popitem(last=False)
    return port, f"key={key}"


def _page() -> Viewable:
    study = _offered.get(pn.state.session_args.get("key", [b""])[-1].decode(errors="replace"))
    if study is None:
        return Text(tag("p", "This dashboard has ended. Run its cell again."), margin=20).pane
    layout = page(study)
    layout.sx = layout.sx | {"& .header a": {"pointerEvents": "none"}}  # the logo leads to an address with no key
    return layout


@cache
def _server(port: int) -> int:
    started: Future[int] = Future()

    async def serve() -> None:
        try:
            # Behind Jupyter's proxy the origin is not known, so the key alone lets a page in.
            server = get_server(_page, port=port, address="127.0.0.1", websocket_origin="*", title="infocore")
            server.start()
        except Exception as error:
            started.set_exception(error)
        else:
            started.set_result(server.port or port)
            await asyncio.Event().wait()

    logging.getLogger("bokeh.server.util").addFilter(lambda record: "wildcard" not in str(record.msg))
    warnings.filterwarnings("ignore", "reference already known")
    threading.Thread(target=asyncio.run, args=(serve(),), name="infocore-server", daemon=True).start()
    try:
        return started.result()
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {port}: {error}. Choose another, or leave it out.") from None
