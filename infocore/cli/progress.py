"""A progress bar on the terminal for whatever long work runs inside."""

from collections.abc import Iterator
from contextlib import contextmanager

from infocore.work import Monitor, monitored


@contextmanager
def progress_bar() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1.0)

        def show(label: str, fraction: float) -> None:
            bar.update(task, description=label, completed=fraction)

        with monitored(Monitor(on_progress=show)):
            yield
