"""The page's address, which holds the study, the settings, the selection and the open tab.

Anyone can write an address and have a colleague open it. So it chooses a study only among those on offer, and
starts only work that is quick.
"""

import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args
from urllib.parse import quote, urlencode

from dashboard.state import SHARED_SETTINGS, Request, State
from infocore.analyses.scope import Scope
from infocore.errors import InputError, unknown
from infocore.figures.display import default_display, first_link
from infocore.information.binned import Counting
from infocore.information.gaussian import Gaussian
from infocore.report.view import KEYS, view_of
from infocore.settings.base import Settings
from infocore.settings.missing import MissingSettings
from infocore.settings.network import NetworkSettings

Query = Mapping[str, Sequence[str]]

PRIVATE = "private"  # stands for a study that only its own tab has
MOST_LETTERS = 4000  # of one key's values
_VIEW = {key: kind for key, kind in KEYS.items() if key not in ("width", "dpi")} | {"tab": str}
_NETWORK = [field.name for field in dataclasses.fields(NetworkSettings)]
_MISSING = [field.name for field in dataclasses.fields(MissingSettings) if field.name not in SHARED_SETTINGS]
_SETTINGS = {name: ("network", name) for name in _NETWORK} | {f"missing_{name}": ("missing", name) for name in _MISSING}
OWN_KEYS = frozenset(("study", "compare", *_SETTINGS, *_VIEW))

# The settings that can make the work far longer, and the values of each that do not.
_QUICK: dict[str, Callable[[Any], bool]] = {
    "lags": lambda lags: len(lags) <= 16,
    "surrogates": lambda count: count <= 2000,
    "examined": lambda count: count <= 20,
    "history": lambda steps: steps <= 3,
    "given": lambda names: len(names) <= 3,
    "where": lambda conditions: len(conditions) <= 10,
    "estimator": lambda estimator: isinstance(estimator, Gaussian) or _has_few_bins(estimator),
    "benchmark": lambda benchmark: benchmark != "paper",
    "memory": lambda steps: steps <= 1000,
    "priors": lambda priors: not priors,
}


def _has_few_bins(estimator: Any) -> bool:
    bins, edges = getattr(estimator, "bins", 10**6), getattr(estimator, "edges", "")
    return isinstance(estimator, Counting) and (bins or 0) <= 32 and (isinstance(edges, str) or len(edges) <= 32)


def query_of(state: State, names: Mapping[str, str]) -> dict[str, list[str]]:
    """What differs from the way in which the shown study opens. `names` has each study's name in an address."""
    request, findings = state.shown, state.findings
    assert request is not None
    if request.name not in state.library:
        return {"study": [PRIVATE]}
    query = {"study": [names[request.name]]} if request.name in names else {}
    usual = state.offered(request.name)
    if request.pair != usual.pair:
        query["compare"] = list(request.pair)
    for key, (analysis, name) in _SETTINGS.items():
        value = getattr(request, analysis).plain().get(name)
        if value != getattr(usual, analysis).plain().get(name):
            query[key] = _setting_texts(name, value)
    # A workspace that the server was started on has a view of its own, which the address must be able to undo.
    display = default_display(findings.study, findings.comparison)
    plain = dataclasses.asdict(display) | {"link": first_link(findings.comparison, state.display), "tab": state.tabs[0]}
    for key, value in (view_of(state.presentation()) | {"tab": state.tab_name}).items():
        if key in _VIEW and (key in usual.view or value != plain.get(key)):
            query[key] = _view_texts(value)
    return query


def address_text(query: Query) -> str:
    return urlencode(query, doseq=True, safe=":,", quote_via=quote)


def _setting_texts(name: str, value: Any) -> list[str]:
    if name == "lags" and value:
        return [",".join(map(str, value))]
    items = value if isinstance(value, list) else [] if value is None else [value]
    return [" -> ".join(item) if isinstance(item, list) else _text(item) for item in items] or [""]


def _view_texts(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        value = json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 1))
    return [_text(item) for item in (value if isinstance(value, tuple) else [value])] or [""]


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def requested(state: State, query: Query, names: Mapping[str, str]) -> Request:
    """What `query` asks for. Each bad value is left out, and the request's notice says why."""
    problems = [f"{key} is too long." for key in query if key in OWN_KEYS and len("".join(query[key])) > MOST_LETTERS]
    query = {key: texts for key, texts in query.items() if len("".join(texts)) <= MOST_LETTERS}
    titles = {name: title for title, name in names.items()}
    first, name = next(iter(state.library)), query.get("study", [None])[-1]
    if name == PRIVATE:
        notice = "Uploaded files do not outlast their tab. Open them again, and save a workspace from Export."
        return replace(state.offered(first), notice=notice)
    if name is not None and name not in titles:
        return replace(state.offered(first), notice=f"In the address: {unknown('sample', name[:60], titles)}")
    request = state.offered(titles[name] if name else first)
    for key in (key for key in dict.fromkeys(("compare", "variables", *_SETTINGS)) if key in query):
        try:
            changed = _comparing(request, query[key]) if key == "compare" else _with(request, key, query[key])
            Scope(changed.compared(), changed.network)
            request = changed
        except InputError as error:
            problems.append(str(error))
    view = {key: _view_value(query[key], kind) for key, kind in _VIEW.items() if key in query}
    notice = f"Part of the address was left out. {' '.join(problems)}" if problems else request.notice
    return replace(request, view={**request.view, **view}, notice=notice)


def _comparing(request: Request, runs: Sequence[str]) -> Request:
    if len(runs) != 2:
        raise InputError("compare takes two runs, as in compare=before&compare=after.")
    return replace(request, pair=(runs[0], runs[1]))


def _with(request: Request, key: str, texts: Sequence[str]) -> Request:
    analysis, name = _SETTINGS[key]
    settings: Settings = getattr(request, analysis)
    default = getattr(type(settings)(), name)
    settings = settings.updated({name: texts if len(texts) > 1 else texts[0] or default})
    value = getattr(settings, name)
    if value != default and name in _QUICK and not _QUICK[name](value):
        raise InputError(f"{key}={','.join(texts)[:60]} can take long, so an address does not start it. Set it here.")
    changes = {analysis: settings}
    if name in SHARED_SETTINGS:
        changes["missing"] = request.missing.updated({name: value})
    return replace(request, **changes)  # type: ignore[arg-type]


def _view_value(texts: Sequence[str], kind: Any) -> Any:
    """The plain value that `_view_texts` wrote. What cannot be read stays text, and is refused as such."""
    kinds = get_args(kind) if type(None) in get_args(kind) else (kind,)
    if list(texts) == [""] and type(None) in kinds:
        return None
    if str in kinds:
        return texts[-1]
    if str in get_args(kinds[0])[:1] and kinds[0].__origin__ is not Mapping:
        return [text for text in texts if text]
    try:
        return json.loads(texts[-1])
    except (ValueError, RecursionError):
        return texts[-1]
