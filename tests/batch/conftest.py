import pytest


@pytest.fixture
def no_report(monkeypatch):
    """Drawing the figures takes longer than analysing these sites."""
    monkeypatch.setattr("infocore.batch.run.write_report", lambda *_: None)
