"""Things that reflect and are not people: furniture, fans, curtains, plants and leaves."""

import numpy as np

from radarlib.base import Array, Config
from radarlib.simulate.config import SimulatorConfig

Triple = tuple[float, float, float]
Waves = tuple[Triple, Triple, Triple]  # three sinusoids: (metres, hertz, phase) each
STILL: Waves = ((0, 0, 0),) * 3


class Reflector(Config):
    """A scatterer that stays in its place. Its range may oscillate."""

    position_m: Triple
    counts: float  # the beat amplitude that it would have at 1 m
    sway: Waves = STILL
    spin: Triple = (0, 0, 0)  # one more sinusoid, which may be fast enough to turn within a frame
    gust: Triple = (0, 0, 0)  # (power, hertz, phase): the sway is times ((1 + sine) / 2) ** power


def amplitude(level_db: float) -> float:
    return 10 ** (level_db / 20)


def log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def waves(size_m: float, band_hz: tuple[float, float], rng: np.random.Generator) -> Waves:
    """Three unrelated sinusoids with the power of one of the amplitude `size_m`."""
    first, second, third = (
        (size_m * share**0.5, log_uniform(*band_hz, rng), rng.uniform(0, 2 * np.pi))
        for share in rng.dirichlet([0.7] * 3)
    )
    return first, second, third


def fixed(
    position_m: Array, counts: float, config: SimulatorConfig, rng: np.random.Generator
) -> Reflector:
    """Even a wall's echo wanders by hundredths of a millimetre."""
    sway = waves(rng.uniform(*config.wander_m), (0.05, 4), rng)
    return Reflector(position_m=tuple(position_m), counts=counts, sway=sway)


def fan(
    hub_m: Array, counts: float, config: SimulatorConfig, rng: np.random.Generator
) -> tuple[Reflector, ...]:
    """Blades that turn about one hub. Half of all fans also swing their head."""
    blades = int(rng.integers(1, 6))
    radius_m, turn_hz = log_uniform(0.001, 0.12, rng), log_uniform(3, 40, rng)
    head = (rng.choice([0, 0.04]), rng.uniform(0.05, 0.15), rng.uniform(0, 2 * np.pi))
    return tuple(
        Reflector(
            position_m=tuple(hub_m),
            counts=counts / np.sqrt(blades),
            sway=(head, *STILL[1:]),
            spin=(radius_m * rng.uniform(0.8, 1), turn_hz, 2 * np.pi * blade / blades),
        )
        for blade in range(blades)
    )


def _in_a_draught(
    positions_m: Array, counts: float, draught: Waves, own: float, rng: np.random.Generator
) -> tuple[Reflector, ...]:
    """Scatterers that one `draught` moves, each at its own phase and, by `own`, its own rate."""
    gust = rng.choice([0, rng.uniform(0.3, 4)]), log_uniform(0.03, 0.4, rng), rng.uniform(0, 6.3)
    size_m, rate_hz, _ = np.transpose(draught)
    return tuple(
        Reflector(
            position_m=tuple(position_m),
            counts=counts / np.sqrt(len(positions_m)),
            sway=np.c_[
                size_m * rng.uniform(0.5, 1.2),
                rate_hz * np.exp(rng.normal(0, own)),
                rng.uniform(0, 2 * np.pi, 3),
            ].tolist(),
            gust=gust,
        )
        for position_m in positions_m
    )


def curtain(
    centre_m: Array, counts: float, config: SimulatorConfig, rng: np.random.Generator
) -> tuple[Reflector, ...]:
    """Folds along a line, which swing slowly by centimetres."""
    angle, width_m = rng.uniform(0, np.pi), rng.uniform(0.2, 1.2) * min(1, centre_m[1] / 2)
    along_m = rng.uniform(-0.5, 0.5, (rng.integers(1, 8), 1)) * width_m
    folds_m = centre_m + along_m * [np.cos(angle), np.sin(angle), 0]
    draught = waves(rng.uniform(*config.curtain_sway_m), (0.12, 1), rng)
    return _in_a_draught(folds_m, counts, draught, 0, rng)


def plant(
    centre_m: Array, counts: float, config: SimulatorConfig, rng: np.random.Generator
) -> tuple[Reflector, ...]:
    """A few leaves close together, which sway by millimetres."""
    leaves_m = rng.normal(centre_m, rng.uniform(0.04, 0.18), (rng.integers(1, 9), 3))
    lowest_hz = log_uniform(0.25, 1.5, rng)
    draught = waves(rng.uniform(*config.plant_sway_m), (lowest_hz, 2 * lowest_hz), rng)
    return _in_a_draught(leaves_m, counts, draught, 0.25, rng)


def leaves(
    centre_m: Array, counts: float, config: SimulatorConfig, rng: np.random.Generator
) -> tuple[Reflector, ...]:
    """A bush in the wind: many leaves over about a metre, which flutter by up to centimetres."""
    spread_m = rng.uniform(0.2, 0.45) * min(1, np.linalg.norm(centre_m) / 3)
    leaves_m = rng.normal(centre_m, spread_m, (rng.integers(10, 25), 3))
    draught = waves(log_uniform(0.001, 0.025, rng), (0.3, 4), rng)
    return _in_a_draught(leaves_m, counts, draught, 0.4, rng)


KINDS = {"fan": fan, "curtain": curtain, "plant": plant, "leaves": leaves}
