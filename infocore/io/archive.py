"""A ZIP archive of one JSON document and the NumPy arrays that it names. Nothing in it can be run or name a path."""

import io
import json
import math
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from infocore.errors import InputError
from infocore.runs.stamps import Stamps
from infocore.work import checkpoint

MOST_BYTES = 2_000_000_000  # unpacked
MOST_DOCUMENT_BYTES = 20_000_000
_KINDS = "biufU"  # flags, numbers and text. Objects, which would be pickled, are not among them


class Writer:
    """Gathers arrays, and gives the plain values that stand for them in the document."""

    def __init__(self) -> None:
        self._files: dict[bytes, str] = {}
        self._bytes = 0

    def dataset(self, data: xr.Dataset) -> dict[str, Any]:
        return {
            "coords": {name: self._variable(data.variables[name]) for name in data.coords},
            "data_vars": {name: self._variable(data.variables[name]) for name in data.data_vars},
            "attrs": _plain(data.attrs),
        }

    def _variable(self, variable: xr.Variable) -> dict[str, Any]:
        entry: dict[str, Any] = {"dims": variable.dims, "attrs": _plain(variable.attrs)}
        values = variable.values
        if values.dtype.kind == "O" and all(isinstance(value, str) for value in values.flat):
            values = values.astype(str)
        elif values.dtype.kind in "MO":
            stamps = Stamps.of(variable.to_index())
            values, entry["calendar"] = stamps.ticks, stamps.calendar
        return entry | {"file": self._file(values)}

    def _file(self, values: NDArray[Any]) -> str:
        """Equal arrays, such as the forcings of several runs, share a file."""
        buffer = io.BytesIO()
        np.save(buffer, values.astype(values.dtype.newbyteorder("<"), order="C", copy=False), allow_pickle=False)
        if (content := buffer.getvalue()) not in self._files:
            self._files[content] = f"arrays/{len(self._files)}.npy"
        # It counts each time, because it is read each time.
        self._bytes += len(content)
        _check_size(self._bytes, 0)
        return self._files[content]

    def archive(self, name: str, document: Mapping[str, Any]) -> bytes:
        """The same content always gives the same bytes."""
        text = json.dumps(document, ensure_ascii=False, allow_nan=False).encode()
        _check_size(self._bytes + len(text), len(text))
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for content, file in ((text, name), *self._files.items()):
                checkpoint()
                member = zipfile.ZipInfo(file)
                member.external_attr = 0o644 << 16
                archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=1)
        return buffer.getvalue()


class Reader:
    """Damage shows as whatever error the libraries raise, which the caller puts into words."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive = archive
        self._bytes = archive.getinfo(name).file_size
        _check_size(sum(member.file_size for member in archive.infolist()), self._bytes)
        self.document = json.loads(self._read(name))

    def dataset(self, entry: Mapping[str, Any]) -> xr.Dataset:
        data_vars, coords = (
            {name: self._variable(variable) for name, variable in entry[part].items()}
            for part in ("data_vars", "coords")
        )
        return xr.Dataset(data_vars, coords, _restored(entry["attrs"]))

    def _variable(self, entry: Mapping[str, Any]) -> xr.Variable:
        values: Any = self._array(entry["file"])
        if "calendar" in entry:
            values = Stamps(values.astype(np.int64, casting="equiv"), entry["calendar"]).index()
        return xr.Variable(entry["dims"], values, _restored(entry["attrs"]))

    def _array(self, name: str) -> NDArray[Any]:
        checkpoint()
        self._bytes += self._archive.getinfo(name).file_size
        _check_size(self._bytes, 0)
        stream = io.BytesIO(self._read(name))
        np.lib.format.read_magic(stream)
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
        if dtype.kind not in _KINDS or fortran:
            raise ValueError(f"{name} is not a plain array")
        # The bytes come first and the shape second, so that a header cannot claim memory.
        return np.frombuffer(stream.getbuffer(), dtype, offset=stream.tell()).reshape(shape)

    def _read(self, name: str) -> bytes:
        member = self._archive.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is packed in an unknown way")
        with self._archive.open(member) as stream:
            return stream.read(member.file_size)  # with a size, no more than was declared is ever unpacked


def _check_size(whole: int, document: int) -> None:
    if whole > MOST_BYTES or document > MOST_DOCUMENT_BYTES:
        raise InputError(
            f"Unpacked, it is past the limit for a workspace: {MOST_BYTES // 10**6:,} MB, with "
            f"{MOST_DOCUMENT_BYTES // 10**6} MB of description. Read fewer variables or a shorter period."
        )


def _plain(attrs: Mapping[Any, Any]) -> dict[str, Any]:
    """JSON has no NaN, so that is null."""
    values = {str(key): np.asarray(value).tolist() for key, value in attrs.items()}
    return {key: None if isinstance(value, float) and math.isnan(value) else value for key, value in values.items()}


def _restored(attrs: Mapping[str, Any]) -> dict[str, Any]:
    return {key: math.nan if value is None else value for key, value in attrs.items()}
