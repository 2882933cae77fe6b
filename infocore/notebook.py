"""The dashboard in a notebook's cell."""

import copy
import importlib
import os
from dataclasses import dataclass

from infocore.errors import InputError
from infocore.io.study_file import open_study
from infocore.io.workspace import is_workspace
from infocore.markup import tag
from infocore.report.workspace import Workspace, open_workspace
from infocore.study import Study


@dataclass(frozen=True)
class Dashboard:
    """A notebook shows the page itself, and anything else its address."""

    address: str
    height: int

    def _repr_html_(self) -> str:
        style = f"width: 100%; min-width: 1100px; height: {self.height}px; border: 1px solid #8888883A"
        frame = tag("div", tag("iframe", src=self.address, title="infocore", style=style), style="overflow-x: auto")
        return tag("div", frame, tag("a", "Open in a tab of its own", href=self.address, target="_blank"))

    def __repr__(self) -> str:
        return f"infocore is at {self.address}"


def dashboard(
    study: Study | str | os.PathLike[str], *, height: int = 800, port: int = 0, proxy: str | None = None
) -> Dashboard:
    """The dashboard on a study, a study file or a workspace. It lasts for as long as this Python does.

    It is served to this machine only, on `port` or else on a free one. On a remote Jupyter that has
    jupyter-server-proxy, `proxy` is Jupyter's base path, such as "/". On a JupyterHub that is the default.
    """
    opened: Study | Workspace
    if isinstance(study, str | os.PathLike):
        opened = open_workspace(study) if is_workspace(study) else open_study(study)
    elif isinstance(study, Study):
        opened = copy.copy(study)  # with no results from an earlier call, since which its runs may have been edited
    else:
        raise InputError("The dashboard takes a study. Make one with ic.Study(before=..., after=...).")
    # The library does not depend on the page, so the page is found by its name.
    port, query = importlib.import_module("dashboard.notebook").offer(opened, port)
    proxy = os.environ.get("JUPYTERHUB_SERVICE_PREFIX") if proxy is None else proxy
    base = f"{proxy.rstrip('/')}/proxy/{port}/" if proxy else f"http://127.0.0.1:{port}/"
    return Dashboard(f"{base}?{query}", height)
