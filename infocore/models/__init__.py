"""Models and the interface that they share. Arrays only."""

from infocore.models.interface import Balance, Flux, Forcing, Model, Parameter, Process, Store
from infocore.models.rules import transfer
from infocore.models.simulation import simulate

__all__ = ["Balance", "Flux", "Forcing", "Model", "Parameter", "Process", "Store", "simulate", "transfer"]
