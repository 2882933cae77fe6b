"""A text file reads the same wherever it is cut into blocks."""

import numpy as np
import pandas as pd
import pytest

import infocore as ic

DAYS = pd.date_range("2001-01-01", periods=60).strftime("%Y-%m-%d")


@pytest.fixture(params=[1, 50, 333, 1 << 20])
def read(request, monkeypatch, tmp_path):
    monkeypatch.setattr("infocore.io.text_body.BLOCK_CHARACTERS", request.param)
    monkeypatch.setattr("infocore.io.text.HEAD_LINES", 10)

    def read(changes):
        lines = {index: f"{day},{index}.5,ok" for index, day in enumerate(DAYS)} | changes
        (tmp_path / "run.csv").write_text("\n".join(["date,flow,remark", *lines.values(), ""]))
        return ic.read_run(tmp_path / "run.csv")

    return read


def test_comments_quotes_and_other_spellings_deep_in_a_file(read):
    run = read({20: "# gauge moved", 21: "", 30: f'{DAYS[30]},30.5,"two\nlines"', 40: "2001-2-10,40.5,ok"})
    assert run["time"].to_index().strftime("%Y-%m-%d").tolist() == DAYS.tolist()
    assert np.array_equal(run["flow"], np.where(np.isin(np.arange(60), (20, 21)), np.nan, np.arange(60) + 0.5), True)


def test_a_line_with_a_cell_too_many_is_named(read):
    with pytest.raises(ic.InputError, match="4 cells on line 42"):
        read({40: f"{DAYS[40]},40,5,ok"})
