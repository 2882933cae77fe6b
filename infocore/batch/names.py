"""What sites are called, which folder each gets, and how their labels are matched between files."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

STUDY_FILE = "study.toml"
_MOST_BYTES = 100
# What some file system forbids, hides or drops.
_AWKWARD = re.compile(r'[<>:"/\\|?*]|^[. ]|[. ]$')
# Windows' devices, and the kinds of file that lie beside the sites' folders.
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*\.(json|html|csv|svg|pdf|png)|", re.IGNORECASE)


def study_names(files: Sequence[Path]) -> list[str]:
    """A name for each of these distinct study files: its folder's, with more of its path where that clashes."""
    neighbours = Counter(file.parent for file in files)
    paths = [
        (file.parent if file.name == STUDY_FILE or neighbours[file.parent] == 1 else file.with_suffix("")).parts
        for file in files
    ]
    names = [parts[-1] for parts in paths]
    for depth in range(2, max(map(len, paths), default=0) + 2):
        counts = Counter(names)
        longer = (
            "/".join(parts[-depth:]) if depth < len(parts) else file.as_posix()
            for file, parts in zip(files, paths, strict=True)
        )
        names = [name if counts[name] == 1 else other for name, other in zip(names, longer, strict=True)]
    return names


def folder_names(names: Sequence[str]) -> list[str]:
    """A folder for each of these distinct names: the name itself, where every file system can hold it."""
    counts = Counter(map(_folded, names))
    return [name if is_folder_name(name) and counts[_folded(name)] == 1 else _tamed(name) for name in names]


def is_folder_name(name: str) -> bool:
    plain = name.isprintable() and not _AWKWARD.search(name) and not _RESERVED.fullmatch(name)
    return plain and len(name.encode()) <= _MOST_BYTES


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _tamed(name: str) -> str:
    stem = re.sub(r"\W+", "_", name).strip("_").encode()[:40].decode(errors="ignore") or "site"
    return f"{stem}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def printable(text: str) -> str:
    """`text` without the characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)


def places(labels: Iterable[str], among: Sequence[str]) -> list[int | None]:
    """Where each label is `among` the others. A gauge's number is the same with or without its leading zeros."""
    exact = {label: place for place, label in enumerate(among)}
    numbers = Counter(map(_number, among))
    loose = {_number(label): place for place, label in enumerate(among) if numbers[_number(label)] == 1}
    return [exact.get(label, loose.get(_number(label))) for label in labels]


def _number(label: str) -> str:
    return (label.lstrip("0") or "0") if label.isdecimal() else label
