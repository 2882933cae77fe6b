import hashlib
import html
import io
import re
import shlex
import subprocess
import sys
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from click.testing import CliRunner

import infocore as ic
from infocore.cli.main import main
from infocore.io.files import recipe_from_files
from infocore.io.tables import table_csv
from infocore.report.bundle import report_archive
from infocore.report.findings import analyse
from infocore.report.view import presentation
from tests.report.runs import AWKWARD, run, write_pair


def infocore(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    run(1.0)[["flow"]].to_csv(observed := folder / "observed.csv")
    settings = ("--lags", "1-2", "--estimator", "binned:bins=4", "--benchmark", "linear", "--top", 1)
    result = infocore("report", *write_pair(folder), "--observed", observed, "--out", folder / "out", *settings)
    assert result.exit_code == 0, result.output
    return folder / "out"


def test_the_tables_hold_the_librarys_numbers(report):
    study = ic.Study(before=run(1.0), after=run(0.0), forcings=["rain"])
    expected = ic.compare_networks(study, ic.NetworkSettings(lags=[1, 2], estimator=ic.Binned(bins=4)))
    links = pd.read_csv(report / "links.csv")
    assert len(links) == 4
    assert tuple(links.loc[0, ["source", "target", "changed"]]) == ("soil", "flow", True)
    for row in links.itertuples():
        assert row.change == pytest.approx(float(expected["change"].loc[row.source, row.target]), abs=1e-9)
    assert len(pd.read_csv(report / "shown_links.csv")) == 1
    assert np.allclose(xr.load_dataset(report / "links.nc")["change"], expected["change"], equal_nan=True)
    assert nx.read_graphml(report / "links.graphml")["soil"]["flow"]["change"] == pytest.approx(links["change"][0])
    assert pd.read_csv(report / "missing.csv").set_index("run")["improvable"].to_dict() == {
        "before": False,
        "after": True,
    }


def test_the_page_is_offline_and_names_its_settings_and_inputs(report):
    page = (report / "report.html").read_text("utf-8")
    assert "soil → flow, which fell" in page
    assert "bins=4" in page
    assert hashlib.sha256((report.parent / "before.csv").read_bytes()).hexdigest() in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def commands(folder):
    found = re.findall("<code>infocore (.*?)</code>", (folder / "report.html").read_text("utf-8"))
    return [shlex.split(html.unescape(command)) for command in found]


def assert_made_again(folder):
    made = {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix in (".csv", ".graphml", ".svg")}
    assert {"links.csv", "when.csv", "network.svg"} <= made.keys()
    assert [name for name, content in made.items() if (folder / "again" / name).read_bytes() != content] == []


def test_the_original_files_give_the_same_report_again(report, monkeypatch):
    monkeypatch.chdir(report)
    assert infocore(*commands(report)[1], "--top", 1).exit_code == 0
    assert_made_again(report)


def test_a_pages_report_is_made_again_elsewhere_once_its_uploads_have_gone(tmp_path, monkeypatch):
    files = write_pair(tmp_path, names=AWKWARD)
    study = recipe_from_files(*files, forcings=AWKWARD[:1]).build().comparing("after", "before")
    digest = hashlib.sha256(files[0].read_bytes()).hexdigest()
    findings = analyse(study, ic.NetworkSettings(lags=[1], season="oct-mar", examined=1), ic.MissingSettings())
    view = {
        "link": AWKWARD[1:3],
        "split": "window",
        "top": 3,
        "positions": {AWKWARD[1]: (30, 200)},
        "dpi": 50,
    }
    shown, problems = presentation(findings, view)
    assert not problems
    zipfile.ZipFile(io.BytesIO(report_archive(findings, shown))).extractall(folder := tmp_path / "elsewhere")
    for file in files:
        file.unlink()
    monkeypatch.chdir(folder)
    assert infocore(*commands(folder)[0]).exit_code == 0
    assert_made_again(folder)
    assert digest in (folder / "again/report.html").read_text("utf-8")


def test_a_file_that_changed_after_it_was_read_gets_no_hash(tmp_path):
    before, after = write_pair(tmp_path)
    study = recipe_from_files(before, after).build()
    run(0.5, steps=800).to_csv(after)
    assert study.inputs()["before"][1] == hashlib.sha256(before.read_bytes()).hexdigest()
    assert "changed" in study.inputs()["after"][1]


def test_without_observations_it_says_what_it_skipped_and_awkward_names_stay_text(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    for name in ("report.toml", "missing.csv", "notes.txt"):
        (out / name).write_text("earlier")
    result = infocore("report", *write_pair(tmp_path, names=AWKWARD), "--out", out)
    assert result.exit_code == 0
    assert "needs observations" in result.output
    assert not (out / "missing.csv").exists()
    assert (out / "notes.txt").read_text() == "earlier"
    assert "<img src=x" not in (out / "report.html").read_text("utf-8")
    assert "'=1+1" in set(pd.read_csv(out / "links.csv")["source"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--lags", "soon"], "lags cannot be 'soon'"),
        (["--missing-estimator", "ksq"], "Did you mean 'ksg'"),
        (["--layout", "spiral"], "no layout 'spiral'"),
        (["--quantity", "observed"], "no quantity in this study"),
        (["--link", "flow", "rain"], "flow -> rain is not among those analysed"),
        (["--period", "2001-01-01:2001-01-09"], "only 9 steps"),
    ],
)
def test_bad_options_get_one_line_and_write_nothing(tmp_path, options, cause):
    result = infocore("report", *write_pair(tmp_path), "--out", tmp_path / "out", *options)
    assert result.exit_code == 1
    assert cause in result.output
    assert len(result.output.splitlines()) == 1
    assert not (tmp_path / "out").exists()


def test_csv_text_is_no_formula_and_numbers_stay_numbers():
    table = pd.DataFrame({"=name": ["=1+1", "-x", "@a", "plain", "Débit"], "value": [-1.5, 0, 1, 2, np.nan]})
    read = pd.read_csv(io.BytesIO(table_csv(table)))
    assert list(read["'=name"]) == ["'=1+1", "'-x", "'@a", "plain", "Débit"]
    assert read["value"].equals(table["value"])


def test_the_list_of_commands_needs_no_slow_library():
    code = "import sys; from infocore.cli.main import main; main(['--help'], standalone_mode=False)"
    subprocess.run([sys.executable, "-c", f"{code}; sys.exit('numpy' in sys.modules)"], check=True)
