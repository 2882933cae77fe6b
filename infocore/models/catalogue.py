"""The built-in models that can be identified, by name."""

from infocore.errors import unknown
from infocore.models.hymod import HYMOD
from infocore.models.interface import Model
from infocore.models.land import LAND

BUILT_IN = {"hymod": HYMOD, "land": LAND}


def as_model(model: Model | str) -> Model:
    """`model` itself, or the built-in one of that name. No code is ever loaded by a name."""
    if isinstance(model, Model):
        return model
    if str(model).lower() not in BUILT_IN:
        raise unknown("built-in model", model, BUILT_IN)
    return BUILT_IN[model.lower()]
