"""Results that are kept with their study, so that the page, its exports and a workspace compute each once."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from infocore.errors import InputError
from infocore.study import Study
from infocore.work import map_parallel

Result = TypeVar("Result")

MOST_RESULTS = 96  # for each study
MOST_BYTES = 200_000_000  # likewise; the latest result stays even if it is larger


class Key(NamedTuple):
    analysis: Callable[..., Any]
    pair: tuple[str, str]
    arguments: tuple[Hashable, ...]


class Refusal(str):
    """Why an analysis cannot be made of a study. It takes the place of the result."""


_results: WeakKeyDictionary[Study, OrderedDict[Key, tuple[Any, int]]] = WeakKeyDictionary()
_lock = threading.Lock()


def remembered(study: Study, analysis: Callable[..., Result], *arguments: Hashable) -> Result:
    """`analysis(study, *arguments)`, computed once. Only those who hold the study can have it."""
    key = Key(analysis, study.pair, arguments)
    with _lock:
        result, _ = _results.get(study.whole, OrderedDict()).get(key, (None, 0))
    if result is None:
        try:
            # This holds BLAS to one thread, without which it spins on small matrices and the last bits vary.
            (result,) = map_parallel(lambda _: analysis(study, *arguments), [None])
        except InputError as error:
            result = Refusal(error)
    keep(study, {key: result})
    if isinstance(result, Refusal):
        raise InputError(str(result))
    return result


def keep(study: Study, results: Mapping[Key, Any]) -> None:
    """Add `results`, and forget those that were used longest ago if there are then too many."""
    sized = {key: (result, _size(result)) for key, result in results.items()}
    with _lock:
        held = _results.setdefault(study.whole, OrderedDict())
        for key, entry in sized.items():
            held[key] = entry
            held.move_to_end(key)
        while len(held) > MOST_RESULTS or (len(held) > 1 and sum(size for _, size in held.values()) > MOST_BYTES):
            held.popitem(last=False)


def kept(study: Study) -> dict[Key, Any]:
    """The results for the pair of runs that `study` compares, the most recently used last."""
    with _lock:
        return {key: result for key, (result, _) in _results.get(study.whole, {}).items() if key.pair == study.pair}


def _size(result: Any) -> int:
    return sum(map(_size, result)) if isinstance(result, list | tuple) else getattr(result, "nbytes", 0)
