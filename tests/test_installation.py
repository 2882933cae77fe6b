"""A user's own installation, outside the checkout, serves the samples and writes a report."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.dashboard.browser import User, chromium, served
from tests.report.runs import write_pair

ROOT = Path(__file__).parents[1]
PINS = ["--constraint", ROOT / "constraints.txt"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("infocore-*.whl"))


def git_url(folder):
    """A repository of the files as they are now, so that what is not yet committed is tested too."""
    source = folder / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m test"):
        run("git", *command.split(), cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installation_draws_the_sample_and_writes_a_report(package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    python = tmp_path / "environment/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", python.parents[1])
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *PINS, package(tmp_path))
    folder = Path(run(python, "-c", "import infocore; print(infocore.__path__[0])").strip())
    assert folder.is_relative_to(tmp_path)
    assert (folder / "py.typed").exists()

    with served(tmp_path / "errors.log", python=python) as address, chromium() as browser:
        user = User(browser, address)
        assert ("precipitation", "soil") in user.links()
        expect(user.summary).to_contain_text("could do better")
        assert user.faults == []

    files = write_pair(tmp_path)
    run(python.with_name("infocore"), "report", *files, "--out", "report", "--examined", "0", "--dpi", "50")
    assert pd.read_csv("report/links.csv")["changed"].any()
    assert "<svg" in Path("report/network.svg").read_text("utf-8")
