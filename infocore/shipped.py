"""Where `assets` and `sample_runs` are: beside the packages in a checkout, and inside this one in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
SHIPPED = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
