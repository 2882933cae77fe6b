"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pandas as pd
import pytest
from click.testing import CliRunner

import infocore as ic
from infocore.cli.main import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("sample_runs/*/README.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)


def options(name):
    command = main.get_command(None, name)
    given = (each for each in command.get_params(click.Context(command)) if isinstance(each, click.Option))
    return [flag for option in given for flag in (*option.opts, *option.secondary_opts)]


def test_the_python_example_runs_and_every_public_name_is_listed(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(blocks("docs/python.md", "python")[0], {})
    assert "\nsoil\n" in capsys.readouterr().out
    page = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in ic.__all__ if name not in page] == ["EstimateWarning", "__version__"]


def test_the_example_of_missing_information_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(blocks("docs/missing-information.md", "python")[0], {})
    assert "The before run" in capsys.readouterr().out


def test_the_tutorial_leads_from_files_to_a_figure(tmp_path, monkeypatch):
    for file in ROOT.glob("sample_runs/planted_fault/*.nc"):
        shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)
    for line in blocks("docs/tutorial.md", "sh"):
        command, _, target = line.strip().partition(" > ")
        if not command.startswith("infocore serve"):
            result = CliRunner().invoke(main, shlex.split(command)[1:])
            assert result.exit_code == 0, result.output
        if target:
            Path(target).write_text(blocks("docs/tutorial.md", "toml")[0] + result.stdout, "utf-8")
    assert result.stdout.startswith(blocks("docs/tutorial.md", "text")[0].strip())
    assert len(pd.read_csv("report/links.csv")) == 10
    assert Path("report/network.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_each_option_that_the_manual_gives_it_just_once(name):
    flags = options(name)
    assert len(flags) == len(set(flags))
    uses = [use for page in PAGES for use in re.findall(rf"infocore {name} [^`#\n]*", page.read_text("utf-8"))]
    assert uses
    assert set(re.findall(r"--[a-z-]+", " ".join(uses))) <= set(flags)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
