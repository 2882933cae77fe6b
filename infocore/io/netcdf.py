"""NetCDF files."""

import threading
from pathlib import Path

import h5py
import netCDF4
import xarray as xr

from infocore.errors import InputError
from infocore.runs.datasets import run_of_dataset
from infocore.runs.reading import Reading

# The NetCDF and HDF5 libraries crash if two threads are inside them, even for different files.
NETCDF_LOCK = threading.RLock()


def read_netcdf(path: Path, reading: Reading) -> xr.Dataset:
    try:
        _check_self_contained(path, reading.name)
        with NETCDF_LOCK, netCDF4.Dataset(path.absolute()) as file:
            _check_whole(path, file)
            group = _group(file)
            # xarray loads every coordinate as it opens a file.
            reading.check_size(max(map(len, group.dimensions.values()), default=0), 1)
            raw = xr.open_dataset(xr.backends.NetCDF4DataStore(group), decode_cf=False, cache=False)
            for variable in raw.variables.values():
                _name_default_fill(variable)
            return run_of_dataset(xr.decode_cf(raw, decode_times=False, decode_timedelta=False), reading)
    except InputError:
        raise
    except (OSError, RuntimeError, ValueError, TypeError, IndexError, KeyError, AttributeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition("\n")[0]
        raise InputError(
            f"{reading.name} is cut short, damaged or not NetCDF ({cause}). Copy or save it again."
        ) from None


def _check_self_contained(path: Path, name: str) -> None:
    """HDF5 can take values from any path that a file names, and the NetCDF library follows without a word.

    An upload could then show what is on the server, and a report's hash would not cover the data.
    """

    def reaches_out(member: bytes, link: h5py.h5l.LinkInfo) -> bool | None:
        if link.type != h5py.h5l.TYPE_HARD:
            return link.type != h5py.h5l.TYPE_SOFT or None  # None goes on to the next member
        if not isinstance(found := h5py.h5o.open(file.id, member), h5py.h5d.DatasetID):
            return None
        storage = found.get_create_plist()
        return storage.get_layout() == h5py.h5d.VIRTUAL or storage.get_external_count() > 0 or None

    with path.open("rb") as stream:
        if stream.read(3) == b"CDF":
            return
        with NETCDF_LOCK, h5py.File(stream) as file:
            if file.id.links.visit(reaches_out, info=True):
                raise InputError(f"{name} takes values from other files. Make one whole file of it with nccopy.")


def _group(file: netCDF4.Dataset) -> netCDF4.Dataset:
    """The file itself or, if all is kept in its one group, that."""
    return _group(*file.groups.values()) if not file.variables and len(file.groups) == 1 else file


def _check_whole(path: Path, file: netCDF4.Dataset) -> None:
    """The library reads the lost end of a classic file as zeros, where SciPy's reader fails."""
    if file.data_model in ("NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET"):
        from scipy.io import netcdf_file

        with path.open("rb") as stream:
            netcdf_file(stream, mmap=True).close()
    elif file.data_model == "NETCDF3_64BIT_DATA":
        needed = sum(int(variable.size) * variable.dtype.itemsize for variable in file.variables.values())
        if needed > path.stat().st_size:
            raise OSError("it is smaller than its variables")


def _name_default_fill(variable: xr.Variable) -> None:
    """Steps that were never written hold their type's fill value, which packing would disguise."""
    unnamed = not {"_FillValue", "missing_value"} & variable.attrs.keys()
    if unnamed and variable.dtype.kind in "iu" and variable.dtype.itemsize > 1 and "scale_factor" in variable.attrs:
        variable.attrs["_FillValue"] = netCDF4.default_fillvals[variable.dtype.str[1:]]
