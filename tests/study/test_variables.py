import numpy as np
import pytest

import infocore as ic
from infocore.study.inventory import inventory, sparkline
from infocore.study.roles import suggested_forcings
from tests.io.samples import assert_same, table


def test_names_match_case_and_units_aside():
    after = table().rename(columns={"rain": "RAIN [mm]", "flow": "Flow (m3/s)"})
    study = ic.Study(before=table(), after=after, forcings=["Rain"], links=["rain -> FLOW"])
    assert_same(study.after, table())
    assert (study.forcings, study.links) == (("rain",), (("rain", "flow"),))


def test_names_that_differ_in_more_are_not_matched():
    study = ic.Study(
        before=table().set_axis(["rain", "soil(1)", "Q [m3/s]"], axis=1),
        after=table().assign(more=1).set_axis(["rain", "soil(2)", "q", "Q"], axis=1),
    )
    assert list(study.variables) == ["rain", "soil(1)", "Q [m3/s]", "soil(2)", "q", "Q"]


def test_a_study_of_a_studys_run_knows_the_same():
    soil = ic.Variable(label="Soil", units="mm", role="store")
    study = ic.Study(before=table(), forcings=["rain"], variables={"temp": soil})
    again = ic.Study(before=study.before)
    assert (again.variables, again.forcings) == (study.variables, ("rain",))
    assert again.variables["temp"] == soil
    assert ic.Study(before=study.before, forcings=[]).forcings == ()


def test_any_two_runs_can_be_compared():
    runs = {name: table(seed=seed) for seed, name in enumerate(["before", "after", "observed"])}
    study = ic.Study(**runs, other_runs={"new": table(seed=9)})
    compared = study.comparing("after", "new")
    assert list(compared.runs) == ["before", "after", "observed"]
    assert_same(compared.before, runs["after"])
    assert_same(compared.after, table(seed=9))
    assert compared.run_labels["after"] == "new"
    assert_same(study.before, runs["before"])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"before": None}, "needs a run"),
        ({"forcings": ["rian"]}, "Did you mean 'rain'"),
        ({"links": ["rain flow"]}, "rain -> soil"),
        ({"links": [("flow", "rain")], "forcings": ["rain"]}, "leads into a forcing"),
        ({"variables": {"rain": {"role": "store"}}, "forcings": ["rain"]}, "one role"),
        ({"variables": {"rain": {"role": "stor"}}}, "Did you mean 'store'"),
        ({"other_runs": {"after": table()}}, "another name"),
        ({"calibration": "1990:1991"}, "holds no step"),
        ({"remove_cycles": ["seasonal"]}, "two years"),
    ],
)
def test_mistakes_are_named(keywords, message):
    with pytest.raises(ic.InputError, match=message):
        ic.Study(**{"before": table(), **keywords})


def test_being_the_same_in_both_runs_does_not_make_a_forcing():
    before = table().assign(SWdown=1.0, snow=np.arange(60), q_obs=2.0, lai=np.arange(60))
    after = before.assign(rain=before.rain * 1.1, flow=before.flow * 2, lai=before.lai * 2)
    assert suggested_forcings(ic.Study(before=before, after=after).runs) == ["rain", "temp", "SWdown"]


def test_inventory():
    frame = table().assign(flow=table().flow.mask(np.arange(60) < 7), level=3.0, note="dry")
    found = inventory(ic.Study(before=frame))
    rain, flow, _, level = found.entries
    assert (flow.gaps, flow.least, flow.most) == (7, frame.flow.min(), frame.flow.max())
    assert (rain.remark, level.remark) == ("a forcing?", "constant")
    assert found.left_out == [("before", "note", "text, such as 'dry'")]
    assert found.period == "60 steps of 1 day, from 2001-01-20 to 2001-03-20"
    assert sparkline(np.array([0, 0, np.nan, np.nan, 7, 7, 2, 4]), 4) == "▁ █▄"
