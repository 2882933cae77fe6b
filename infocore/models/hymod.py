"""HyMod (Boyle, 2000): a soil store whose runoff drains through three quick tanks and one slow tank."""

from infocore.kernels import Floats, kernel
from infocore.models.interface import Balance, Flux, Forcing, Model, Parameter, Process, Store, Values
from infocore.models.rules import transfer

INFILTRATION, EVAPORATION, SPLIT, QUICK_RELEASE, SLOW_RELEASE = range(5)


@kernel
def runoff_fraction(rain: float, soil: float, capacity: float, exponent: float) -> float:
    """The share of rain that falls on full parts of the basin, whose capacities follow a Pareto law."""
    if rain <= 0.0:
        return 0.0
    most = capacity / (exponent + 1.0)
    room = max(1.0 - soil / most, 0.0)
    room_left = max(room ** (1.0 / (exponent + 1.0)) - rain / capacity, 0.0) ** (exponent + 1.0)
    return min(max(1.0 - most * (room - room_left) / rain, 0.0), 1.0)


@kernel
def step(forcings: Floats, stores: Floats, parameters: Floats, rules: Floats) -> Values:
    rain, potential = forcings[0], forcings[1]
    soil, quick_1, quick_2, quick_3, slow = stores[0], stores[1], stores[2], stores[3], stores[4]
    capacity, exponent, split = parameters[0], parameters[1], parameters[2]
    slow_rate, quick_rate = parameters[3], parameters[4]
    most = capacity / (exponent + 1.0)

    runoff = transfer(rules, INFILTRATION, rain, runoff_fraction(rain, soil, capacity, exponent), (rain, soil))
    runoff = max(runoff, soil + rain - most)
    quick_inflow = transfer(rules, SPLIT, runoff, split, (rain, soil))
    slow_inflow = runoff - quick_inflow
    soil += rain - runoff
    evaporation = transfer(rules, EVAPORATION, soil, min(potential / most, 1.0), (soil, potential))

    quick_1 += quick_inflow
    outflow_1 = transfer(rules, QUICK_RELEASE, quick_1, quick_rate, (quick_1,))
    quick_2 += outflow_1
    outflow_2 = transfer(rules, QUICK_RELEASE, quick_2, quick_rate, (quick_2,))
    quick_3 += outflow_2
    quick_flow = transfer(rules, QUICK_RELEASE, quick_3, quick_rate, (quick_3,))
    slow += slow_inflow
    slow_flow = transfer(rules, SLOW_RELEASE, slow, slow_rate, (slow,))

    streamflow = quick_flow + slow_flow
    return (
        (
            soil - evaporation,
            quick_1 - outflow_1,
            quick_2 - outflow_2,
            quick_3 - quick_flow,
            slow - slow_flow,
        ),
        (
            evaporation,
            runoff,
            quick_inflow,
            slow_inflow,
            outflow_1,
            outflow_2,
            quick_flow,
            slow_flow,
            streamflow,
        ),
    )


# What a tank keeps fixes what it released, so the stores alone make a complete network.
HYMOD = Model(
    name="HyMod",
    step=step,
    step_seconds=86_400,
    forcings=(
        Forcing("precipitation", "Precipitation", "mm/d", lower=0.0),
        Forcing("potential_evaporation", "Potential evaporation", "mm/d", lower=0.0),
    ),
    stores=(
        Store(
            "soil",
            "Soil moisture",
            "mm",
            parents=("precipitation", "potential_evaporation"),
            upper=lambda parameters: parameters[0] / (parameters[1] + 1.0),
            noise=0.02,
        ),
        Store("quick_1", "Quick tank 1", "mm", parents=("precipitation", "soil"), noise=0.3, noise_floor=0.02),
        Store("quick_2", "Quick tank 2", "mm", parents=("quick_1",), noise=0.2),
        Store("quick_3", "Quick tank 3", "mm", parents=("quick_2",), noise=0.2),
        Store("slow", "Slow tank", "mm", parents=("precipitation", "soil"), noise=0.02),
    ),
    fluxes=(
        Flux("evaporation", "Evaporation", "mm/d"),
        # Not "runoff", which in a file of observations usually means streamflow.
        Flux("effective_rain", "Effective rain", "mm/d"),
        Flux("quick_inflow", "Quick inflow", "mm/d"),
        Flux("slow_inflow", "Slow inflow", "mm/d"),
        Flux("quick_1_outflow", "Quick tank 1 outflow", "mm/d"),
        Flux("quick_2_outflow", "Quick tank 2 outflow", "mm/d"),
        Flux("quick_flow", "Quick flow", "mm/d"),
        Flux("slow_flow", "Slow flow", "mm/d"),
        Flux("streamflow", "Streamflow", "mm/d", parents=("quick_3", "slow")),
    ),
    parameters=(
        Parameter("capacity", 1.0, 1000.0, "mm"),
        Parameter("exponent", 0.1, 2.0),
        Parameter("split", 0.1, 0.99),
        Parameter("slow_rate", 0.001, 0.1, "1/d"),
        Parameter("quick_rate", 0.1, 0.99, "1/d"),
    ),
    processes=(
        Process("infiltration", ("Precipitation (mm/d)", "Soil moisture (mm)"), "Share of rain that runs off"),
        Process(
            "evaporation",
            ("Soil moisture (mm)", "Potential evaporation (mm/d)"),
            "Share of soil water evaporated",
        ),
        Process("split", ("Precipitation (mm/d)", "Soil moisture (mm)"), "Share of runoff that is quick"),
        Process("quick release", ("Content of a quick tank (mm)",), "Share released"),
        Process("slow release", ("Content of the slow tank (mm)",), "Share released"),
    ),
    balances=(
        Balance(
            name="water",
            inflows=("precipitation",),
            outflows=("evaporation", "streamflow"),
            stores=("soil", "quick_1", "quick_2", "quick_3", "slow"),
        ),
    ),
)
