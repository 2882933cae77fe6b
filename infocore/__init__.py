"""Information-theoretic diagnosis of hydrology, land-surface and climate models.

The public names are listed in `__init__.pyi` and load on first use, which keeps the command line quick.
"""

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    globals()[name] = _load(name)  # Kept, since loading costs more than a short estimate.
    return globals()[name]
