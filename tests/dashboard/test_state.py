"""A tab's state, its jobs and its uploads, without a browser."""

import gc
import queue
import threading
import weakref
from dataclasses import asdict, replace
from functools import cache
from urllib.parse import parse_qs

import h5py
import numpy as np
import pandas as pd
import pytest

import infocore as ic
from dashboard import jobs, uploads
from dashboard.address import address_text, query_of, requested
from dashboard.corrections import corrected
from dashboard.state import Request, State
from infocore.analyses.missing_case import Case
from infocore.analyses.scope import Scope
from infocore.io.files import recipe_from_files
from infocore.report import store
from infocore.report.workspace import open_workspace, workspace_bytes
from infocore.study.inventory import inventory
from infocore.work import checkpoint
from tests.report.runs import AWKWARD, run, write_pair


class Tab:
    def __init__(self, library=None):
        self.mail = queue.Queue()
        self.state = State(library or {"pair": pair}, self.mail.put)
        self.state.tabs, self.state.tab_name = ["Links", "When"], "Links"

    def settle(self):
        while self.state.jobs.busy:
            self.mail.get(timeout=90)()
        return self.state


def pair():
    return ic.Study(before=run(1.0), after=run(0.0), forcings=["rain"])


@pytest.fixture
def tab():
    tab = Tab()
    tab.state.open("pair")
    tab.settle()
    return tab


def test_it_opens_on_the_link_that_changed_most(tab):
    assert tab.state.link == tab.state.lags.subject == ("soil", "flow")
    assert "needs observations" in tab.state.findings.skipped
    assert tab.state.progress is None


def test_quick_changes_add_up_and_keep_the_selection(tab):
    tab.state.select(("rain", "soil"))
    tab.state.set_network(period="2001-01-01:2001-12-31")
    tab.state.set_network(lags="2")
    findings = tab.settle().findings
    assert findings.network_settings.lags == (2,)
    assert findings.missing_settings.period == findings.network_settings.period == "2001-01-01:2001-12-31"
    assert tab.state.lags.subject == ("rain", "soil")


@pytest.mark.parametrize("change", [{"lags": "soon"}, {"period": "1800:1801"}, {"variables": ["rain"]}])
def test_a_bad_setting_leaves_results_and_controls_as_they_were(tab, change):
    findings, request = tab.state.findings, tab.state.request
    tab.state.set_network(**change)
    state = tab.settle()
    assert state.message
    assert state.findings is findings
    assert state.request is request


def test_a_newer_job_stops_the_older_and_closing_stops_all():
    tab, results = Tab(), []

    def endless(stopped):
        try:
            while not stopped.wait(0.005):
                checkpoint()
        finally:
            stopped.set()

    replaced, closed = threading.Event(), threading.Event()
    tab.state.jobs.start("job", lambda: endless(replaced), results.append, results.append)
    tab.state.jobs.start("job", lambda: "newer", results.append, results.append)
    tab.settle().jobs.start("job", lambda: endless(closed), results.append, results.append)
    tab.state.jobs.close()
    assert replaced.wait(30)
    assert closed.wait(30)
    assert results == ["newer"]


def test_the_cache_is_bounded_in_number_and_in_bytes_and_goes_with_its_study(monkeypatch):
    study, computed = pair(), []

    def zeros(study, size):
        computed.append(size)
        return np.zeros(size, np.uint8)

    for size in [*range(store.MOST_RESULTS + 1), 1, 0]:
        store.remembered(study, zeros, size)
    assert computed == [*range(store.MOST_RESULTS + 1), 0]
    monkeypatch.setattr(store, "MOST_BYTES", 1000)
    for size in (400, 500, 400, 600):
        store.remembered(study, zeros, size)
    assert [key.arguments for key in store.kept(study)] == [(400,), (600,)]
    monkeypatch.undo()
    result = weakref.ref(Request.of("", study).result(ic.compare_networks, study.network))
    del study
    gc.collect()
    assert result() is None


def test_uploads_stay_in_their_own_folder_within_the_limit_and_are_removed(monkeypatch):
    monkeypatch.setattr(uploads, "MOST_BYTES", 10)
    files = uploads.Uploads()
    files.write("runs/model.csv", b"1234", first=True)
    files.write("runs/model.csv", b"56", first=False)
    with pytest.raises(ic.InputError, match="limited to"):
        files.write("large.csv", b"12345", first=True)
    ((name, path),) = files.files.items()
    assert (name, path.read_bytes()) == ("model.csv", b"123456")
    del files
    gc.collect()
    assert not path.parent.exists()


def test_an_uploaded_study_file_cannot_name_a_file_on_the_server(tmp_path):
    files = uploads.Uploads()
    files.write("study.toml", f"format = 1\nbefore = '{write_pair(tmp_path)[0]}'".encode(), first=True)
    with pytest.raises(ic.InputError, match="Upload them together"):
        files.recipe({})


@pytest.mark.parametrize("way", ["storage", "link", "virtual"])
def test_an_uploaded_netcdf_file_cannot_take_values_from_a_file_on_the_server(tmp_path, way):
    with h5py.File(private := tmp_path / "private.h5", "w") as file:
        file["x"] = np.arange(100.0)
    with h5py.File(upload := tmp_path / "run.nc", "w") as file:
        file["plain"] = np.arange(100.0)
        if way == "storage":
            file.create_dataset("x", (100,), "u1", external=[(private, 0, 100)])
        elif way == "link":
            file["x"] = h5py.ExternalLink(private, "x")
        else:
            layout = h5py.VirtualLayout((100,), float)
            layout[:] = h5py.VirtualSource(private, "x", (100,))
            file.create_virtual_dataset("x", layout)
    files = uploads.Uploads()
    files.write("run.nc", upload.read_bytes(), first=True)
    with pytest.raises(ic.InputError, match=r"run\.nc takes values from other files"):
        files.recipe({"before": "run.nc"}).build()


@pytest.mark.parametrize("observed", [True, False])
def test_a_workspace_reopens_to_the_same_screen_and_no_analysis_runs(tmp_path, monkeypatch, observed):
    runs = {"before": run(1.0), "after": run(0.0), "observed": run(1.0)[["flow"]] if observed else None}
    first = Tab({"own": lambda: ic.Study(**runs, forcings=["rain"], missing=ic.MissingSettings(benchmark="linear"))})
    first.state.open("own")
    first.settle().set_network(lags="1-2", season="oct-mar")
    first.settle().focus("flow")
    first.state.set_display(top=3, positions={"soil": (10.0, 20.0)})
    first.state.select(("rain", "flow"))
    first.state.param.update(by="window", tab_name="When")
    was = first.settle()
    (path := tmp_path / "a.infocore").write_bytes(workspace_bytes(was.findings, was.presentation(), was.tab_name))

    started = []
    for analysis in (Scope, Case):  # with one of which every analysis begins
        monkeypatch.setattr(analysis, "__init__", lambda *arguments, **_: started.append(arguments))
    monkeypatch.setattr(store, "map_parallel", lambda *arguments: started.append(arguments))
    second = Tab()
    second.state.ask(Request.of("saved", open_workspace(path)))
    now = second.settle()
    assert started == []
    assert (now.presentation(), now.tab_name, now.notice, now.message) == (was.presentation(), "When", "", "")
    assert (now.request.network, now.request.missing) == (was.request.network, was.request.missing)
    assert now.findings.skipped == was.findings.skipped
    for name in ("comparison", "origins", "choices", *["missing"] * observed):
        assert getattr(now.findings, name).identical(getattr(was.findings, name))
    for name in ("lags", "rule", *["training"] * observed):
        assert getattr(now, name).values.identical(getattr(was, name).values)


def test_a_study_without_files_can_be_corrected_and_keeps_its_values():
    after = run(0.0).rename(columns={"flow": "outlet"})
    study = ic.Study(before=run(1.0), after=after, forcings=["rain"], remove_cycles=["seasonal"])
    read = pd.DataFrame(map(asdict, inventory(study).entries))
    fixed = corrected(study, read, read.replace({"name": {"outlet": "flow"}}), "soil -> flow").build()
    assert (fixed.links, fixed.remove_cycles) == ((("soil", "flow"),), ("seasonal",))
    assert np.array_equal(fixed.after["flow"], study.after["outlet"])


def at(address, library):
    tab, names = Tab(library), {"Pair": "pair"}
    query = parse_qs(address, keep_blank_values=True)
    tab.state.load(lambda: requested(tab.state, query, names))
    return tab, lambda: address_text(query_of(tab.settle(), names))


@pytest.fixture(scope="module")
def library():
    runs = [run(gain, names=AWKWARD) for gain in (1.0, 0.5, 0.0)]
    own = ic.NetworkSettings(season="oct-mar", examined=0)
    study = ic.Study(before=runs[0], after=runs[1], other_runs={"cut": runs[2]}, forcings=AWKWARD[:1], network=own)
    return {"First": cache(pair), "Pair": lambda: study}


def test_the_address_restores_study_settings_selection_and_every_field_of_the_display(library):
    tab, address = at("study=pair", library)
    assert address() == "study=pair"
    state = tab.state
    state.ask(replace(state.request, pair=("cut", "after")))
    where = [f"{AWKWARD[3]} > 5%", f"{AWKWARD[2]} < 99%"]
    state.set_network(
        season=None, period="2001-02-01:", lags="1-2", where=where, estimator="binned:bins=3", direct=True
    )
    state.set_missing(benchmark="linear")
    changed = {"quantity": "after", "side_by_side": True, "significant_only": False, "top": 7, "focus": AWKWARD[1]}
    changed |= {"positions": {AWKWARD[0]: (1.5, -20.0)}, "series": AWKWARD[2], "span": "2001-03-01:2001-04-01"}
    tab.settle().set_display(layout="circular")
    state.set_display(**changed)
    state.select(AWKWARD[1:3])
    state.param.update(by=f"regime:{AWKWARD[0]}", second=AWKWARD[3], tab_name="When")

    other, again = at(address(), library)
    assert again() == address()
    back = other.state
    assert (back.presentation(), back.tab_name, back.notice) == (state.presentation(), "When", "")
    for name in ("name", "pair", "network", "missing"):
        assert getattr(back.shown, name) == getattr(state.shown, name)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("period=1800:1801", "holds no step"),
        ("compare=before", "two runs"),
        ("compare=before&compare=x", "no run 'x'"),
        ("lags=0-1000", "can take long"),
        ("surrogates=1000000", "can take long"),
        ("estimator=ksg", "can take long"),
        ("estimator=binned:bins=9000", "can take long"),
        ("missing_priors=all", "can take long"),
        ("where=" + "a" * 5000, "too long"),
        ("top=many", "top cannot be"),
        ("positions=" + "[" * 3000, "positions cannot be"),
        ('positions={"a":[1e300,NaN]}', "positions cannot be"),
        ("link=a&link=b", "no variable 'a'"),
        ("link=a", "link cannot be"),
        ("span=soon", "cannot be read"),
        ("tab=Wen", "Did you mean 'When'"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_value_in_the_address_gets_a_message_and_the_rest_still_counts(library, bad, cause):
    tab, address = at(f"study=pair&{bad}&layout=matrix&site=7", library)
    assert address() == "study=pair&layout=matrix"
    assert cause in tab.state.notice


def test_the_address_opens_no_path_and_tells_nothing_of_an_upload(library, tmp_path):
    (tmp_path / "study.toml").write_text(f"format = 1\nbefore = '{write_pair(tmp_path)[0]}'")
    tab, address = at(f"study={tmp_path}", library)
    assert (address(), tab.state.shown.name) == ("", "First")
    assert "no sample" in tab.state.notice
    tab.state.ask(Request.of("secret.csv (uploaded)", library["First"]()))
    tab.settle().select(("rain", "soil"))
    assert address() == "study=private"
    assert "Open them again" in at(address(), library)[0].settle().notice


def test_a_corrected_name_matches_variables_across_runs(tmp_path):
    before, after = write_pair(tmp_path)
    run(0.0).rename(columns={"flow": "outlet"}).to_csv(after)
    study = recipe_from_files(before, after).build()
    read = pd.DataFrame(map(asdict, inventory(study).entries))
    edited = read.copy()
    edited.loc[edited["name"] == "outlet", "name"] = "flow"
    edited.loc[1, "role"] = "store"
    fixed = corrected(study, read, edited, "soil -> outlet").build()
    assert list(fixed.variables) == ["rain", "soil", "flow"]
    assert (fixed.forcings, fixed.links, fixed.variables["soil"].role) == (
        ("rain",),
        (("soil", "flow"),),
        "store",
    )


def test_the_rule_follows_a_ringed_focus_and_stopping_leaves_nothing_waiting(tab):
    state = tab.state
    state.focus("flow")
    assert tab.settle().rule.values.attrs["parent"] == "soil"
    state.focus("soil")
    assert state.rule is None
    earlier = state.findings.comparison
    state.set_network(seed=1)
    while state.findings.comparison is earlier:
        tab.mail.get(timeout=90)()
    state.stop()
    assert not state.jobs.busy
    assert state.findings.no_origins == state.findings.skipped == jobs.STOPPED
