"""What a second start costs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import infocore

WORK = """
import numpy as np, infocore as ic
x, y = np.random.default_rng(0).random((2, 200))
ic.transfer_entropy(x, y, estimator=ic.KSG())
print(ic.__file__)
"""


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, **options).stdout


def test_help_loads_no_slow_library():
    code = (
        "import sys; from infocore.cli.main import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    output = python(code).split()
    assert "report" in output
    assert not {"numpy", "numba", "pandas", "xarray", "panel", "matplotlib"} & set(output)


def test_kernels_compile_once_where_the_package_cannot_be_written_to(tmp_path):
    package = tmp_path / "infocore"
    shutil.copytree(Path(infocore.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # A file in the cache folder's place stops even root, whom permissions do not.
    for module in package.rglob("__init__.py"):
        (module.parent / "__pycache__").touch()
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
    first, second = (python(WORK, cwd=tmp_path, env=os.environ | home | {"NUMBA_DEBUG_CACHE": "1"}) for _ in range(2))
    assert str(package) in second
    assert "data saved" in first
    assert "data loaded" in second
    assert "saved" not in second
