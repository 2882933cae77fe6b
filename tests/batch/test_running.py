"""A batch in this process: what it writes, what it skips, and what a second run does."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import infocore as ic
from infocore.batch import folder
from infocore.batch.across import open_batch, site_study
from infocore.batch.run import run_batch
from infocore.cli.main import main
from infocore.work import Monitor, monitored, thread_count
from tests.batch.sites import stacked, tables, write_stacked, write_study, written

pytestmark = pytest.mark.usefixtures("no_report")


def serial(studies, out, **options):
    return run_batch(studies, out, workers=0, **options)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def command(*arguments):
    return CliRunner().invoke(main, ["batch", "--workers", "0", *map(str, arguments)])


def test_a_site_has_the_numbers_of_its_own_analysis_and_opens_again(tmp_path):
    study = ic.open_study(write_study(tmp_path / "leaf"))
    batch = serial(tmp_path / "leaf", tmp_path / "out", network={"seed": 3})
    site = tmp_path / "out/leaf"
    assert names_in(site) == ["changes.csv", "links.csv", "missing.csv", "site.json", "study.toml"]
    settings = study.network.updated({"seed": 3})
    links = pd.read_csv(site / "links.csv").set_index(["source", "target"])
    own = ic.compare_networks(study, settings).sel(source="soil", target="flow")
    assert links.loc[("soil", "flow"), "before"] == pytest.approx(own["before"].item(), rel=1e-9)
    missing = ic.missing_information(study)["missing"].values.ravel()
    np.testing.assert_allclose(pd.read_csv(site / "missing.csv")["missing"], missing, rtol=1e-9)
    again = batch.study("leaf")
    assert (again.network, again.description) == (settings, "")
    write_study(tmp_path / "leaf", seed=1)
    assert "have changed since the batch" in batch.study("leaf").description
    for key in ("../leaf", str(tmp_path / "leaf"), "."):
        with pytest.raises(ic.InputError, match="no such site"):
            site_study(tmp_path / "out", key)


def test_bad_sites_are_reported_and_poor_ones_say_what_they_skipped(tmp_path):
    studies = [
        write_study(tmp_path / "a/run"),
        write_study(tmp_path / "b/run", "rose"),
        write_study(tmp_path / "lone", names=["before"]),
        write_study(tmp_path / "undriven"),
        write_study(tmp_path / "spoilt"),
        write_study(tmp_path / "moved"),
        tmp_path / "absent",
    ]
    (studies[3] / "study.toml").write_text((studies[3] / "study.toml").read_text().replace('["rain"]', "[]"))
    (studies[4] / "after.csv").write_bytes(b"%PDF")
    (studies[5] / "after.csv").unlink()
    result = command(*studies, "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "4 of 7 sites done, 3 failed" in result.stdout
    for line in (
        "Failed: spoilt: after.csv is a PDF",
        "Failed: moved: .*after.csv cannot be opened",
        "Failed: absent: .*study.toml cannot be opened",
        "Skipped at 1 site: Missing information needs observations",
        "Skipped at 1 site: Changes need two runs",
        "Skipped at 1 site: .*forcing",
    ):
        assert re.search(line, result.stderr)
    sites = open_batch(tmp_path / "out").sites.set_index("site")
    assert sites["change: soil → flow"]["a/run"] < 0 < sites["change: soil → flow"]["b/run"]
    files = [name for name in tables(tmp_path / "out") if "_run-" not in name]
    assert sorted(files) == ["lone/links.csv", "undriven/changes.csv", "undriven/links.csv"]
    assert command(*studies[2:4], "--out", tmp_path / "out").exit_code == 0


def test_a_second_run_does_only_what_is_absent_or_changed(tmp_path, monkeypatch):
    studies = [write_study(tmp_path / name, seed=seed) for seed, name in enumerate("abcd")]
    out = tmp_path / "out"
    assert serial(studies, out).analysed == tuple("abcd")
    first, numbers = written(out), tables(out)
    write_study(studies[0])  # the same bytes, at a later time
    assert serial(studies, out).analysed == ()
    assert written(out) == first

    # Other values in a file of the same size and date
    file = studies[0] / "after.csv"
    status = file.stat()
    file.write_text(file.read_text().replace(",0.5", ",0.6"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    (out / "a/mine.txt").write_text("my notes")
    shutil.rmtree(out / "b")
    (out / "c/links.csv").write_text("source,tar")
    assert serial(studies, out).analysed == tuple("abc")
    assert {name for name, table in tables(out).items() if table != numbers[name]} >= {"a/links.csv"}
    assert all(tables(out)[name] == numbers[name] for name in numbers if name[0] != "a")
    assert (out / "a/mine.txt").read_text() == "my notes"
    assert written(out)["d"] == first["d"]

    assert serial(studies[3:], out, missing={"alpha": 0.1}).analysed == ("d",)
    assert serial(studies[3:], out, missing={"alpha": 0.1}).analysed == ()
    monkeypatch.setattr("infocore.batch.fingerprints.__version__", "99")
    assert serial(studies[3:], out, missing={"alpha": 0.1}).analysed == ("d",)


def test_a_change_to_one_site_of_a_file_costs_one_analysis(tmp_path):
    runs, out = stacked({"a": "fell", "b": "rose", "c": "same"}), tmp_path / "out"
    serial(write_stacked(tmp_path / "in", runs), out)
    runs["observed"]["flow"].loc["b"] = np.nan  # no longer gauged
    batch = serial(write_stacked(tmp_path / "in", runs), out)
    assert batch.analysed == ("b",)
    assert batch.skipped["The observations have no values at this site."] == 1
    assert not (out / "b/missing.csv").exists()
    assert batch.study("b").description == ""
    (tmp_path / "in").rename(tmp_path / "elsewhere")
    batch = serial(tmp_path / "elsewhere", out)
    assert batch.analysed == ()
    assert [list(batch.study(name).runs)[-1] for name in "abc"] == ["observed", "after", "observed"]


def test_a_mistake_loses_no_result_and_no_stale_result_is_counted(tmp_path):
    study, out = write_study(tmp_path / "a"), tmp_path / "out"
    serial(study, out)
    first = written(out)
    assert "results of an earlier batch" in command(study, "--out", out, "--forcing", "rian").stderr
    assert open_batch(out).links.empty
    assert "lags cannot be 'x'" in command(study, "--out", out, "--lags", "x").stderr
    assert serial(study, out).analysed == ()
    assert written(out) == first


def test_an_interrupted_write_leaves_the_earlier_result_whole(tmp_path, monkeypatch):
    site = tmp_path / "site"
    record = {"stamp": "", "fingerprint": "old", "constants": {}, "summary": {}}
    folder.store(site, record, {"links.csv": b"old", "missing.csv": b"old"})
    syncs = iter([None, None])
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(os, "fsync", lambda _: next(syncs))
        folder.store(site, record | {"fingerprint": "new"}, {"links.csv": b"new", "missing.csv": b"new"})
    assert folder.whole_record(site)["fingerprint"] == "old"
    assert names_in(tmp_path) == ["site"]


def test_a_file_that_changes_in_mid_run_is_not_vouched_for(tmp_path):
    study = write_study(tmp_path / "a")
    with monitored(Monitor(on_progress=lambda stage, _: stage == "0 of 1 sites" and write_study(study, seed=1))):
        assert "changed while the batch ran" in serial(study, tmp_path / "out").failed["a"]


def test_a_site_takes_one_thread(tmp_path, monkeypatch):
    from threadpoolctl import threadpool_info

    def analysed(*_):
        algebra = {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
        raise ic.InputError(f"{thread_count()} and {algebra}")

    monkeypatch.setenv("INFOCORE_THREADS", "4")
    monkeypatch.setattr("infocore.batch.task._analysed", analysed)
    assert serial(write_study(tmp_path / "a"), tmp_path / "out").failed == {"a": "1 and {1}"}


def test_other_files_other_batches_and_newer_formats_are_left_alone(tmp_path):
    study = write_study(tmp_path / "a")
    text = (study / "study.toml").read_text()
    assert "choose another --out" in serial(study, tmp_path).failed["a"]
    assert (study / "study.toml").read_text() == text
    (study / "report.html").write_text("mine")
    with pytest.raises(ic.InputError, match=r"holds report\.html"):
        serial(study, study)
    out = tmp_path / "out"
    with folder.claimed(out, ()), pytest.raises(ic.InputError, match="Another batch"):
        serial(study, out)
    (out / "batch.json").write_text('{"format": 2}')
    for use in (open_batch, lambda out: serial(study, out)):
        with pytest.raises(ic.InputError, match="Upgrade infocore"):
            use(out)
    (out / "batch.json").write_text(json.dumps({"format": 1, "sites": [{"folder": "../a"}]}))
    with pytest.raises(ic.InputError, match="damaged"):
        site_study(out, "../a")


def test_loose_files_with_a_site_dimension(tmp_path):
    files = write_stacked(tmp_path / "in", stacked({"a": "fell", "b": "rose"}))
    result = command(files / "before.nc", files / "after.nc", "--out", tmp_path / "out", "--lags", "1")
    assert result.exit_code == 0, result.output
    assert "soil → flow, which rose at 1 and fell at 1 of 2 sites" in result.stdout
    assert "At 2 sites: Taken as forcings, going by their names: rain." in result.stderr
    runs = {name: files / f"{name}.nc" for name in ("before", "after")}
    assert serial(runs, tmp_path / "out", network={"lags": 1}).analysed == ()


def test_each_towers_own_file_gives_its_attributes_and_a_new_one_costs_no_analysis(tmp_path):
    def tower(name, latitude, cover):
        runs = {"before": stacked({name: "fell"})["before"].isel(station=0, drop=True)}
        runs["before"] = runs["before"].assign(latitude=(("y", "x"), [[latitude]]), cover=np.bytes_(cover), height=2.0)
        return write_stacked(tmp_path / name, runs)

    serial([tower("a", 61.8, "ENF"), tower("b", 0.0, "GRA")], tmp_path / "out")
    batch = serial([tmp_path / "a", tower("b", -35.5, "GRA")], tmp_path / "out")
    assert batch.analysed == ()
    assert batch.sites[batch.attributes].to_dict("list") == {"latitude": [61.8, -35.5], "cover": ["ENF", "GRA"]}


def test_a_site_can_have_its_whole_report(tmp_path):
    study = write_study(tmp_path / "a", names=["before"])
    serial(study, tmp_path / "out")
    assert serial(study, tmp_path / "out", site_reports=True).analysed == ("a",)
    assert {"report.html", "network.svg"} <= set(names_in(tmp_path / "out/a"))
    assert ic.open_study(tmp_path / "out/a/report.toml").forcings == ("rain",)
    assert serial(study, tmp_path / "out").analysed == ()


def test_without_dask_the_message_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = command(tmp_path, "--out", tmp_path / "out")
    assert result.stderr == "Error: A batch needs dask. Install it with: pip install dask distributed cryptography\n"


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/batch.md").read_text("utf-8")
    for name in "ab":
        write_study(tmp_path / "basins" / name)
    (tmp_path / "basins.csv").write_text("name,aridity\na,0.5\nb,2\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ic, "run_batch", serial)
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {"__name__": "__main__"})
    assert open_batch("results").sites["aridity"].tolist() == [0.5, 2]
