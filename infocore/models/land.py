"""A daily land model with the variables of a typical ecohydrology network. Water and energy both balance."""

import numpy as np

from infocore.kernels import Floats, kernel
from infocore.models.interface import Balance, Flux, Forcing, Model, Parameter, Process, Store, Values
from infocore.models.rules import transfer

STOMATA, PHOTOSYNTHESIS, SENESCENCE, EVAPORATION, RESPIRATION, INFILTRATION, DRAINAGE = range(7)

SATURATION = 50.0  # % by volume
LEAST_LEAF_AREA = 0.1
LEAST_RESISTANCE = 70.0  # s/m
HALF_LIGHT = 30.0  # the net radiation, in W/m², that opens the stomata halfway
WATTS_PER_MM = 2.45e6 / 86_400  # the latent heat of 1 mm a day


@kernel
def step(forcings: Floats, stores: Floats, parameters: Floats, rules: Floats) -> Values:
    rain, radiation = forcings
    soil, leaves = stores
    depth, wilting, stress_range, runoff_exponent, drainage_rate = parameters[:5]
    air_resistance, soil_evaporation, advection, ground_share = parameters[5:9]
    efficiency, allocation, turnover, base_respiration, warming = parameters[9:]
    light, mm_per_percent = max(radiation, 0.0), depth / 100.0
    wetness = 1.0 / (1.0 + np.exp(2.0 - 4.0 * (soil - wilting) / stress_range))
    cover = 1.0 - np.exp(-0.5 * leaves)

    opening = 0.02 + 0.96 * wetness * light / (light + HALF_LIGHT)
    opening = transfer(rules, STOMATA, 1.0, opening, (soil, radiation))
    resistance = LEAST_RESISTANCE / opening
    assimilation = transfer(rules, PHOTOSYNTHESIS, efficiency * light, cover * opening, (leaves, radiation))
    shed = transfer(rules, SENESCENCE, leaves - LEAST_LEAF_AREA, turnover, (leaves,))
    potential = base_respiration * np.exp(warming * radiation / 100.0)
    respiration = transfer(rules, RESPIRATION, potential, 0.25 + 0.5 * wetness, (soil, radiation))

    water = soil * mm_per_percent
    demand = min(light + advection, water * WATTS_PER_MM)
    share = cover * air_resistance / (air_resistance + resistance) + (1.0 - cover) * soil_evaporation * wetness
    latent = transfer(rules, EVAPORATION, demand, share, (soil, radiation))
    ground = ground_share * radiation
    evaporation = latent / WATTS_PER_MM

    runoff = transfer(rules, INFILTRATION, rain, (soil / SATURATION) ** runoff_exponent, (rain, soil))
    runoff = max(runoff, water + rain - SATURATION * mm_per_percent)
    water = max(water + rain - runoff - evaporation, 0.0)
    drainage = transfer(rules, DRAINAGE, water, drainage_rate * (soil / SATURATION) ** 4, (soil,))

    exchange, sensible = respiration - assimilation, radiation - ground - latent
    return (
        ((water - drainage) / mm_per_percent, leaves + allocation * assimilation - shed),
        (
            resistance,
            assimilation,
            respiration,
            exchange,
            evaporation,
            runoff,
            drainage,
            ground,
            sensible,
            latent,
        ),
    )


_SOIL, _RADIATION, _LEAVES = "Soil moisture (%)", "Net radiation (W/m²)", "Leaf area index"

LAND = Model(
    name="Land model",
    step=step,
    step_seconds=86_400,
    forcings=(
        Forcing("precipitation", "Precipitation", "mm/d", lower=0.0),
        Forcing("net_radiation", "Net radiation", "W/m2"),
    ),
    stores=(
        Store(
            "soil_moisture",
            "Soil moisture",
            "%",
            parents=("precipitation", "latent_heat"),
            initial=20.0,
            upper=SATURATION,
            noise=0.03,
        ),
        Store("leaf_area", "Leaf area", "m2/m2", parents=("assimilation",), initial=1.0, lower=LEAST_LEAF_AREA),
    ),
    fluxes=(
        Flux("stomatal_resistance", "Stomatal resistance", "s/m", parents=("net_radiation", "soil_moisture")),
        Flux(
            "assimilation",
            "Carbon assimilation",
            "gC/m2/d",
            parents=("net_radiation", "leaf_area", "stomatal_resistance"),
        ),
        Flux("respiration", "Respiration", "gC/m2/d"),
        Flux(
            "net_ecosystem_exchange",
            "Net ecosystem exchange",
            "gC/m2/d",
            parents=("net_radiation", "soil_moisture", "assimilation"),
        ),
        Flux("evaporation", "Evaporation", "mm/d"),
        Flux("surface_runoff", "Surface runoff", "mm/d"),
        Flux("drainage", "Drainage", "mm/d"),
        Flux("ground_heat", "Ground heat", "W/m2"),
        Flux("sensible_heat", "Sensible heat", "W/m2", parents=("net_radiation", "latent_heat")),
        Flux(
            "latent_heat",
            "Latent heat",
            "W/m2",
            parents=("net_radiation", "soil_moisture", "leaf_area", "stomatal_resistance"),
        ),
    ),
    parameters=(
        Parameter("depth", 100.0, 2000.0, "mm"),
        Parameter("wilting", 5.0, 30.0, "%"),
        Parameter("stress_range", 2.0, 25.0, "%"),
        Parameter("runoff_exponent", 1.0, 10.0),
        Parameter("drainage_rate", 0.001, 0.5, "1/d"),
        Parameter("air_resistance", 20.0, 1000.0, "s/m"),
        Parameter("soil_evaporation", 0.05, 0.95),
        Parameter("advection", 0.0, 60.0, "W/m2"),
        Parameter("ground_share", 0.0, 0.3),
        Parameter("efficiency", 0.01, 0.2, "gC/d/W"),
        Parameter("allocation", 0.002, 0.1, "m2/gC"),
        Parameter("turnover", 0.005, 0.2, "1/d"),
        Parameter("base_respiration", 0.1, 8.0, "gC/m2/d"),
        Parameter("warming", 0.0, 2.5),
    ),
    processes=(
        Process("stomata", (_SOIL, _RADIATION), "Opening of the stomata"),
        Process("photosynthesis", (_LEAVES, _RADIATION), "Share of potential assimilation"),
        Process("senescence", (_LEAVES,), "Share of leaves shed"),
        Process("evaporation", (_SOIL, _RADIATION), "Share of demand evaporated"),
        Process("respiration", (_SOIL, _RADIATION), "Share of potential respiration"),
        Process("infiltration", ("Precipitation (mm/d)", _SOIL), "Share of rain that runs off"),
        Process("drainage", (_SOIL,), "Share of soil water drained"),
    ),
    balances=(
        Balance(
            name="water",
            inflows=("precipitation",),
            outflows=("evaporation", "surface_runoff", "drainage"),
            stores=("soil_moisture",),
            per_unit=lambda parameters: parameters[0] / 100.0,
        ),
        Balance(
            name="energy",
            inflows=("net_radiation",),
            outflows=("latent_heat", "sensible_heat", "ground_heat"),
        ),
    ),
)
