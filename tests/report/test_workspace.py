"""Workspaces: what comes back, what is refused, and that every format ever written still opens."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from sklearn.linear_model import Ridge

import infocore as ic
from infocore.analyses.conditions import compared_conditions
from infocore.analyses.missing_curves import possible_curves, time_curve
from infocore.analyses.when import local_transfer
from infocore.io import archive
from infocore.report import store, workspace
from infocore.report.findings import Findings, analyse
from infocore.report.view import presentation
from infocore.report.workspace import open_workspace, workspace_bytes
from tests.report.runs import AWKWARD, run

FORMAT_1 = Path(__file__).with_name("format_1.infocore")  # written once, and never again
NETWORK, MISSING = ic.NetworkSettings(lags=[1], examined=1), ic.MissingSettings(benchmark="linear")


def saved(folder, findings, **view):
    (path := folder / "saved.infocore").write_bytes(workspace_bytes(findings, presentation(findings, view)[0]))
    return path


def bare(study, missing=MISSING):
    comparison = ic.compare_networks(study, NETWORK)
    return Findings(study=study, network_settings=NETWORK, missing_settings=missing, comparison=comparison)


@pytest.mark.parametrize("calendar", ["standard", "360_day", None])
def test_the_study_comes_back_to_the_last_bit_in_any_calendar(tmp_path, calendar):
    before, after = (run(gain, names=AWKWARD).to_xarray().copy(deep=True) for gain in (1.0, 0.0))
    before[AWKWARD[1]][5:9] = np.nan
    time = xr.date_range("2001-01-01", periods=900, calendar=calendar) if calendar else np.arange(900)
    study = ic.Study(
        before=before.assign_coords(time=time),
        after=after.assign_coords(time=time),
        forcings=AWKWARD[:1],
        links=[AWKWARD[:2], AWKWARD[2:]],
        remove_cycles=["seasonal"] if calendar else [],
        title=AWKWARD[0],
    )
    back = ic.open_study(saved(tmp_path, bare(study)))
    for name in study.runs:
        xr.testing.assert_identical(back.runs[name], study.runs[name])
    assert back.facts() == study.facts() | {"network": NETWORK.plain(), "missing": MISSING.plain()}


def test_results_come_back_identical_and_those_of_other_settings_stay_behind(tmp_path):
    runs = {"before": run(1.0), "after": run(0.5), "observed": run(1.0)[["flow"]], "other_runs": {"cut": run(0.0)}}
    study = ic.Study(**runs, forcings=["rain"]).comparing("before", "cut")
    findings = analyse(study, NETWORK, MISSING)
    findings.result(local_transfer, "soil", "flow")
    for analysis in (time_curve, compared_conditions, possible_curves):
        store.remembered(study, analysis, "flow", MISSING)
    expected = {key: result for key, result in store.kept(study).items() if key.analysis is not possible_curves}
    store.remembered(study, ic.compare_networks, replace(NETWORK, seed=7))

    back = open_workspace(saved(tmp_path, findings, top=2, positions={"soil": [3, 4.5]}))
    assert back.study.pair == ("before", "cut")
    assert (back.view["top"], back.view["positions"]) == (2, {"soil": [3, 4.5]})
    results = store.kept(back.study)
    assert results.keys() == expected.keys()
    for key, result in expected.items():
        for pair in zip(results[key], result, strict=True) if isinstance(result, list) else [(results[key], result)]:
            xr.testing.assert_identical(*pair)


def test_the_first_format_opens_with_its_data_and_its_view():
    back = open_workspace(FORMAT_1)
    assert np.allclose(back.study.after.to_dataframe(), run(0.0, steps=400), atol=1e-4)
    assert (back.study.forcings, back.study.network.lags) == (("rain",), (1, 2))
    assert back.study.inputs()["before"][0] == "before.csv"
    shown, problems = presentation(analyse(back.study, back.study.network, back.study.missing), back.view)
    assert (problems, shown.link, shown.display.layout) == ([], ("rain", "soil"), "circular")


def test_the_results_format_rises_when_results_change_their_shape():
    """Otherwise a page would be handed old results that lack what it draws."""
    study = open_workspace(FORMAT_1).study
    results = {key: result for key, result in store.kept(study).items() if isinstance(result, xr.Dataset)}
    assert bool(results) == (workspace.RESULTS_FORMAT == 1)
    for key, result in results.items():
        fresh = key.analysis(study, *key.arguments)
        assert (fresh.variables.keys(), fresh.attrs.keys()) == (result.variables.keys(), result.attrs.keys())


def altered(folder, change=lambda document: None, **members):
    with zipfile.ZipFile(FORMAT_1) as source, zipfile.ZipFile(path := folder / "altered.infocore", "w") as target:
        change(document := json.loads(source.read("workspace.json")))
        files = {name: source.read(name) for name in source.namelist()} | {"workspace.json": json.dumps(document)}
        for name, content in (files | members).items():
            target.writestr(name, content, zipfile.ZIP_DEFLATED)
    return path


def npy(values):
    np.save(buffer := io.BytesIO(), values)
    return buffer.getvalue()


def rain(document):
    return document["runs"]["before"]["data_vars"]["rain"]


def test_results_of_another_format_are_computed_again(tmp_path):
    back = open_workspace(altered(tmp_path, lambda document: document.update(results_format=0)))
    assert "computed again" in back.notice
    assert not store.kept(back.study)


@pytest.mark.parametrize(
    ("change", "content", "cause"),
    [
        (lambda document: document.update(format=2), b"", "has format 2.*Upgrade"),
        (lambda document: document.pop("study"), b"", "lacks 'study'"),
        (lambda document: document["study"]["variables"].pop("soil"), b"", "not series of its variables"),
        (lambda document: document["study"]["network"].update(lags=[-1]), b"", "lags cannot be"),
        (lambda document: document["results"][-1]["result"]["data_vars"].pop("change"), b"", "damaged"),
        (lambda document: rain(document).update(file=__file__), b"", "damaged"),
        (lambda document: rain(document).update(file="other"), npy(np.array([{}] * 400)), "not a plain array"),
        (lambda document: rain(document).update(file="other"), npy(np.zeros(400))[:-8], "damaged"),
    ],
    ids=["newer", "part", "variable", "setting", "result", "path", "pickle", "short array"],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(tmp_path, change, content, cause):
    with pytest.raises(ic.InputError, match=f"^altered.infocore.*{cause}"):
        open_workspace(altered(tmp_path, change, other=content))


def test_no_damage_to_the_bytes_gives_other_data_or_another_error(tmp_path):
    content, study, path = FORMAT_1.read_bytes(), ic.open_study(FORMAT_1), tmp_path / "damaged.infocore"
    refused = 0
    for place in np.linspace(0, len(content) - 1, 40).astype(int):
        for damaged in (content[:place], content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]):
            path.write_bytes(damaged)
            try:
                assert open_workspace(path).study.after.identical(study.after)
            except ic.InputError:
                refused += 1
    assert refused > 60


def test_the_unpacked_size_is_limited_however_it_is_reached(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1_000_000)

    def repeat(document):
        document["runs"]["before"]["data_vars"].update({f"copy {n}": rain(document) for n in range(400)})

    for make in (lambda: altered(tmp_path, zeros=bytes(1_000_000)), lambda: altered(tmp_path, repeat)):
        with pytest.raises(ic.InputError, match="past the limit"):
            open_workspace(make())
    with pytest.raises(ic.InputError, match="past the limit"):
        saved(tmp_path, bare(ic.Study(before=run(1.0, steps=40_000), forcings=["rain"], links=["rain -> soil"])))


def test_a_regressor_of_ones_own_cannot_be_saved(tmp_path):
    with pytest.raises(ic.InputError, match="holds no code"):
        saved(tmp_path, bare(ic.Study(before=run(1.0)), ic.MissingSettings(benchmark=Ridge())))
