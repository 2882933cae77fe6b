"""A batch's folder: batch.json, which lists the sites, and a folder for each, whose site.json lists its files."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from infocore.batch.names import is_folder_name
from infocore.errors import InputError, listing
from infocore.io.atomic import replacing

FORMAT = 1
LIST_FILE = "batch.json"
RECORD_FILE = "site.json"
_RECORD_KEYS = {"stamp", "fingerprint", "constants", "summary"}
_LOCK_FILE = ".lock"
_UNFINISHED = ".writing-"  # also what `replacing` calls its folders

Record = dict[str, Any]


def is_batch(path: Path) -> bool:
    return (path / LIST_FILE).is_file()


def read_list(out: Path) -> Record:
    if not is_batch(out):
        raise InputError(f"{out} holds no {LIST_FILE}. Give the folder that `infocore batch --out` filled.")
    listed = _read(out / LIST_FILE)
    try:
        if listed and all(is_folder_name(site["folder"]) for site in listed["sites"]):
            return listed
    except (KeyError, TypeError, AttributeError):
        pass
    raise InputError(f"{out / LIST_FILE} is damaged. Run the batch again; its finished sites are kept.")


def write_list(out: Path, listed: Record) -> None:
    write_file(out / LIST_FILE, _encoded(listed))


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


@contextmanager
def claimed(out: Path, names: Iterable[str]) -> Iterator[None]:
    """Hold `out` for one batch, which will write the files with these `names` there."""
    import locket

    if is_batch(out):
        _read(out / LIST_FILE)  # which refuses a newer format
    elif taken := [name for name in names if (out / name).exists()]:
        raise InputError(f"{out} holds {listing(taken)}, which a batch would replace. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    lock = locket.lock_file(str(out.resolve() / _LOCK_FILE), timeout=0)
    try:
        lock.acquire()
    except locket.LockError:
        raise InputError(f"Another batch is writing to {out}. Wait for it, or choose another --out.") from None
    except OSError:
        pass  # Some cluster file systems have no locks.
    try:
        for leftover in out.glob(f"{_UNFINISHED}*"):
            shutil.rmtree(leftover, ignore_errors=True)
        yield
    finally:
        with suppress(locket.LockError):
            lock.release()


def read_record(folder: Path) -> Record | None:
    record = _read(folder / RECORD_FILE)
    whole = record and isinstance(record.get("files"), dict) and record.keys() >= _RECORD_KEYS
    return record if whole else None


def whole_record(folder: Path) -> Record | None:
    """The site's record, if every file that it lists is there as it was written."""
    record = read_record(folder)
    own = _own_files(folder)
    with suppress(OSError):
        if record and all(
            name in own and _hash(own[name].read_bytes()) == mark for name, mark in record["files"].items()
        ):
            return record
    return None


def check_free(folder: Path, names: Iterable[str]) -> None:
    """Refuse a site's folder that holds other things than results. `names` are those that only results have."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, where this site's folder belongs. Move it, or choose another --out.")
    if folder.exists() and not (folder / RECORD_FILE).exists():
        others = sorted({path.name for path in folder.iterdir()} - set(names))
        if others:
            raise InputError(
                f"{folder} holds {listing(others, 3)}, and no {RECORD_FILE} that shows it to be a batch's. "
                "Move it, or choose another --out."
            )


def store(folder: Path, record: Record, files: Mapping[str, bytes]) -> None:
    """Put a site's result in place at one stroke, so that an interruption leaves it whole or absent."""
    record = record | {"files": {name: _hash(content) for name, content in files.items()}}
    files = {RECORD_FILE: _encoded(record), **files}
    earlier = _own_files(folder)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=_UNFINISHED) as work:
        (fresh := Path(work, "new")).mkdir()
        for name, content in files.items():
            with (fresh / name).open("wb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
        if not folder.exists():
            fresh.rename(folder)
        elif set(folder.iterdir()) <= {folder / RECORD_FILE, *earlier.values()}:
            folder.rename(Path(work, "old"))
            fresh.rename(folder)
        else:
            # The user keeps files here, so the folder stays. The record's hashes tell if this is cut short.
            for path in earlier.values():
                path.unlink()
            for name in files:
                (fresh / name).replace(folder / name)


def amend(folder: Path, record: Record, files: Mapping[str, bytes]) -> None:
    """Keep a site's result, with another record and those of the `files` that differ."""
    hashes = {name: _hash(content) for name, content in files.items()}
    for name in (name for name in files if hashes[name] != record["files"].get(name)):
        write_file(folder / name, files[name])
    write_file(folder / RECORD_FILE, _encoded(record | {"files": record["files"] | hashes}))


def _own_files(folder: Path) -> dict[str, Path]:
    record = read_record(folder)
    return {path.name: path for path in folder.iterdir() if path.name in record["files"]} if record else {}


def _read(file: Path) -> Record | None:
    """What the file holds, or None if it is absent or damaged."""
    try:
        content = json.loads(file.read_bytes())
        if content["format"] <= FORMAT:
            return content
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
    raise InputError(f"{file} has format {content['format']}, and this version reads {FORMAT}. Upgrade infocore.")


def _encoded(record: Record) -> bytes:
    return json.dumps({"format": FORMAT} | record, allow_nan=False).encode()


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
