"""An identified model as JSON: numbers and names, never code."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from infocore.analyses.identification import IdentifiedModel
from infocore.errors import InputError
from infocore.io.atomic import replacing
from infocore.models import Model
from infocore.models.catalogue import BUILT_IN
from infocore.models.rules import KNOTS, MOST_INPUTS, Corrections
from infocore.version import __version__

FORMAT = 1
FILE = "identified.json"


def save_model(identified: IdentifiedModel, path: str | os.PathLike[str]) -> None:
    model, curves = identified.model, identified.corrections
    content = {
        "format": FORMAT,
        "infocore_version": __version__,
        "model": model.name,
        "built_in": next((name for name, known in BUILT_IN.items() if known is model), None),
        "parameters": {
            item.name: float(value) for item, value in zip(model.parameters, identified.parameters, strict=True)
        },
        "corrections": {
            process.name: [
                {"input": name, "knots": knots.tolist(), "values": values.tolist()}
                for name, knots, values in zip(process.inputs, curves.knots[index], curves.values[index], strict=False)
            ]
            for index, process in enumerate(model.processes)
        },
    }
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(content, indent=1) + "\n", "utf-8")


def load_model(path: str | os.PathLike[str], model: Model | None = None) -> IdentifiedModel:
    """The model saved in a file or in a study's folder. A model that is not built in must be passed."""
    file = Path(path, FILE) if Path(path).is_dir() else Path(path)
    try:
        return _identified(json.loads(file.read_bytes()), model)
    except OSError as error:
        raise InputError(f"{file} cannot be opened: {error.strerror}. Check the path.") from None
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(f"{file.name} is not a saved model. Use the {FILE} of an identified study.") from None


def _identified(content: dict[str, Any], model: Model | None) -> IdentifiedModel:
    if content["format"] != FORMAT:
        raise InputError(f"This version reads format {FORMAT}, not {content['format']!r}. Upgrade infocore.")
    model = model or BUILT_IN.get(content["built_in"])
    if model is None:
        raise InputError(f"{content['model']!r} is not built in. Import it, and pass it as model=.")
    saved = content["corrections"]
    inputs = {name: [curve["input"] for curve in curves] for name, curves in saved.items()}
    if (content["model"], set(content["parameters"]), inputs) != (
        model.name,
        {item.name for item in model.parameters},
        {process.name: list(process.inputs) for process in model.processes},
    ):
        raise InputError(f"It does not match the name, parameters and processes of {model.name}. Identify again.")
    parameters = np.array([content["parameters"][item.name] for item in model.parameters], float)
    knots, values = curves = np.zeros((2, len(model.processes), MOST_INPUTS, KNOTS))
    for index, process in enumerate(model.processes):
        for position, curve in enumerate(saved[process.name]):
            curves[:, index, position] = np.reshape([curve["knots"], curve["values"]], (2, KNOTS))
    if not (np.isfinite(curves).all() and np.isfinite(parameters).all()) or (np.diff(knots) < 0).any():
        raise ValueError
    return IdentifiedModel(model, parameters, Corrections(knots, values))
