"""The abc model: rain evaporates, runs off at once, or recharges one linear store.

Recharge is a share of the rain that does not evaporate, so any parameters from 0 to 1 conserve water.
"""

from infocore.kernels import Floats, kernel
from infocore.models.interface import Balance, Flux, Forcing, Model, Parameter, Process, Store, Values
from infocore.models.rules import transfer

RECHARGE, EVAPORATION, RELEASE = range(3)


@kernel
def step(forcings: Floats, stores: Floats, parameters: Floats, rules: Floats) -> Values:
    rain, groundwater = forcings[0], stores[0]
    evaporation = transfer(rules, EVAPORATION, rain, parameters[1], (rain,))
    recharge = transfer(rules, RECHARGE, rain - evaporation, parameters[0], (rain, groundwater))
    baseflow = transfer(rules, RELEASE, groundwater, parameters[2], (groundwater,))
    return (groundwater + recharge - baseflow,), (evaporation, rain - evaporation - recharge + baseflow)


ABC = Model(
    name="abc",
    step=step,
    step_seconds=86_400,
    forcings=(Forcing("precipitation", "Precipitation", "mm/d", lower=0.0),),
    stores=(Store("groundwater", "Groundwater", "mm", parents=("precipitation",)),),
    fluxes=(
        Flux("evaporation", "Evaporation", "mm/d", parents=("precipitation",)),
        Flux("streamflow", "Streamflow", "mm/d", parents=("precipitation", "groundwater")),
    ),
    parameters=(Parameter("a", 0.0, 1.0), Parameter("b", 0.0, 1.0), Parameter("c", 0.0, 1.0, "1/d")),
    processes=(
        Process("recharge", ("Precipitation (mm/d)", "Groundwater (mm)"), "Share that recharges"),
        Process("evaporation", ("Precipitation (mm/d)",), "Share of rain evaporated"),
        Process("release", ("Groundwater (mm)",), "Share released"),
    ),
    balances=(
        Balance(
            name="water",
            inflows=("precipitation",),
            outflows=("evaporation", "streamflow"),
            stores=("groundwater",),
        ),
    ),
)
