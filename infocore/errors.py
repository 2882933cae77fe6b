"""The errors that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the fix, and is shown without a traceback."""


class Cancelled(Exception):
    """The work was stopped because nobody is waiting for its result."""


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among the `known` ones, with the likely spelling or the choices."""
    choices = [str(choice) for choice in known]
    if close := get_close_matches(str(name), choices, n=1):
        return InputError(f"There is no {kind} {name!r}. Did you mean {close[0]!r}?")
    return InputError(f"There is no {kind} {name!r}. Choose from: {listing(choices)}.")


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names for a message, cut short where there are many."""
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
