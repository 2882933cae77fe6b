"""A figure as SVG with real text, PDF with embedded fonts, or PNG. Safe to call from any thread."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from infocore.errors import unknown
from infocore.figures.style import styled
from infocore.io.atomic import replacing

# With no date in it, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
FORMATS = tuple(_METADATA)


def figure_bytes(figure: Figure, format: str, dpi: int = 300) -> bytes:
    if format not in FORMATS:
        raise unknown("figure format", format, FORMATS)
    buffer = io.BytesIO()
    with styled():
        figure.savefig(buffer, format=format, dpi=dpi, metadata=_METADATA[format])
    return buffer.getvalue()


def save_figure(figure: Figure, path: str | Path, dpi: int = 300) -> None:
    """Write `figure` in the format that the file's ending names."""
    path = Path(path)
    content = figure_bytes(figure, path.suffix.lower().removeprefix("."), dpi)
    with replacing(path) as temporary:
        temporary.write_bytes(content)
