"""A Nash cascade: rain drains through three linear tanks in a row, and nothing evaporates."""

from infocore.kernels import Floats, kernel
from infocore.models.interface import Balance, Flux, Forcing, Model, Parameter, Process, Store, Values
from infocore.models.rules import transfer

TANKS = ("tank_1", "tank_2", "tank_3")


@kernel
def step(forcings: Floats, stores: Floats, parameters: Floats, rules: Floats) -> Values:
    first = stores[0] + forcings[0]
    outflow_1 = transfer(rules, 0, first, parameters[0], (first,))
    second = stores[1] + outflow_1
    outflow_2 = transfer(rules, 1, second, parameters[1], (second,))
    third = stores[2] + outflow_2
    streamflow = transfer(rules, 2, third, parameters[2], (third,))
    return (first - outflow_1, second - outflow_2, third - streamflow), (streamflow,)


NASH = Model(
    name="Nash cascade",
    step=step,
    step_seconds=86_400,
    forcings=(Forcing("precipitation", "Precipitation", "mm/d", lower=0.0),),
    stores=(
        Store("tank_1", "Tank 1", "mm", parents=("precipitation",)),
        Store("tank_2", "Tank 2", "mm", parents=("tank_1",)),
        Store("tank_3", "Tank 3", "mm", parents=("tank_2",)),
    ),
    fluxes=(Flux("streamflow", "Streamflow", "mm/d", parents=("tank_3",)),),
    parameters=[Parameter(f"rate_{tank}", 0.0, 1.0, "1/d") for tank in (1, 2, 3)],
    processes=[Process(f"release {tank}", (f"Content of tank {tank} (mm)",), "Share released") for tank in (1, 2, 3)],
    balances=(Balance(name="water", inflows=("precipitation",), outflows=("streamflow",), stores=TANKS),),
)
