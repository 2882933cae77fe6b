"""The manual's Python page runs, and its links lead somewhere."""

import re
from pathlib import Path

import infocore as ic

ROOT = Path(__file__).parents[1]


def test_the_python_example_runs_and_every_public_name_is_listed(monkeypatch, capsys):
    page = (ROOT / "docs/python.md").read_text("utf-8")
    monkeypatch.chdir(ROOT)
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {})
    assert "\nsoil\n" in capsys.readouterr().out
    assert [name for name in ic.__all__ if name not in page] == ["EstimateWarning", "__version__"]


def test_links_lead_to_files():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("sample_runs/*/README.md")):
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
