"""The workspace file: its version, its study, and the refusals. `infocore.report.workspace` adds results and view.

docs/workspace.md defines the format. Every later release must go on reading each format that was ever written.
"""

import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

from infocore.errors import InputError
from infocore.io.archive import Reader, Writer
from infocore.settings.base import Settings
from infocore.study import Study
from infocore.version import __version__

FORMAT = 1
ENDING = ".infocore"
_DOCUMENT = "workspace.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # of the archive
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, SyntaxError, TokenError),  # of its content
)


def is_workspace(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(ENDING) and not Path(path).is_dir()


def packed(study: Study, writer: Writer, further: Mapping[str, Any]) -> bytes:
    """The workspace of `study`, with `further` parts whose arrays are in `writer`."""
    for settings in (study.network, study.missing):
        _check_plain(settings)
    document = {
        "format": FORMAT,
        "infocore_version": __version__,
        "study": study.facts(),
        "runs": {name: writer.dataset(run) for name, run in study.runs.items()},
    }
    return writer.archive(_DOCUMENT, {**document, **further})


def _check_plain(settings: Settings) -> None:
    try:
        same = type(settings)().updated(settings.plain()) == settings
    except InputError:
        same = False
    if not same:
        raise InputError("A workspace holds no code, such as your own regressor or estimator. Use a built-in one.")


@contextmanager
def opened(path: str | os.PathLike[str], name: str = "") -> Iterator[tuple[Study, Reader]]:
    """A workspace's study, and the reader of its other parts. What fails inside the block counts as damage."""
    name = name or Path(path).name
    try:
        stream = Path(path).expanduser().open("rb")
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}. Check the path.") from None
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            reader = Reader(archive, _DOCUMENT)
            _check_format(reader.document)
            runs = {run: reader.dataset(entry) for run, entry in reader.document["runs"].items()}
            yield Study.restored(runs, reader.document["study"]), reader
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise InputError(
            f"{name} is cut short, damaged or not a workspace ({cause[:120]}). Copy or save it again."
        ) from None


def _check_format(document: Mapping[str, Any]) -> None:
    if document["format"] > FORMAT:
        raise InputError(
            f"It has format {document['format']}, and this version reads up to {FORMAT}. Upgrade infocore."
        )


def read_study(path: str | os.PathLike[str]) -> Study:
    with opened(path) as (study, _):
        return study
