"""Writing a benchmark's table into the page of the manual that holds it."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def publish(page: str, name: str, text: str) -> None:
    """Put `text` between the page's `<!-- name -->` and `<!-- end -->`."""
    path = DOCS / page
    pattern = rf"(<!-- {re.escape(name)} -->\n).*?(<!-- end -->)"
    content, found = re.subn(
        pattern, lambda match: f"{match[1]}{text}\n{match[2]}", path.read_text("utf-8"), flags=re.S
    )
    if found != 1:
        raise SystemExit(f"{page} has no place marked <!-- {name} -->.")
    path.write_text(content, "utf-8")


def hardware() -> str:
    from llvmlite.binding import get_host_cpu_name

    return f"{platform.machine()} ({get_host_cpu_name()}), {os.cpu_count()} cores, Python {platform.python_version()}"
