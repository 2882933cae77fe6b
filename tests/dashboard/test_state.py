"""A tab's state, its jobs and its uploads, without a browser."""

import gc
import queue
import threading
import weakref
from dataclasses import asdict

import pandas as pd
import pytest

import infocore as ic
from dashboard import jobs, uploads
from dashboard.corrections import corrected
from dashboard.state import Request, State
from infocore.io.files import study_from_files
from infocore.study.inventory import inventory
from infocore.work import checkpoint
from tests.report.runs import run, write_pair


class Tab:
    def __init__(self):
        self.mail = queue.Queue()
        self.state = State({"pair": pair}, self.mail.put)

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


def test_the_cache_is_bounded_and_goes_with_its_study():
    study, computed = pair(), []
    for key in [*range(jobs.MOST_RESULTS + 1), 1, 0]:
        jobs.cached(study, key, lambda key=key: computed.append(key))
    assert computed == [*range(jobs.MOST_RESULTS + 1), 0]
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


def test_a_corrected_name_matches_variables_across_runs(tmp_path):
    before, after = write_pair(tmp_path)
    run(0.0).rename(columns={"flow": "outlet"}).to_csv(after)
    study = study_from_files(before, after)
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
