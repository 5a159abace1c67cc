"""A radar chip, its chirp settings, and the physics that follows from them."""

import math
from typing import Literal, Self, get_args

from pydantic import Field, PositiveInt, model_validator

from radarlib.base import Config, InputError

LIGHT_MPS = 299_792_458.0
MAX_SAMPLES = 4096
MAX_CHIRPS = 1024
Orientation = Literal["landscape", "portrait"]


class Chip(Config):
    """What no setting changes: the receiving antennas and the ADC."""

    name: str
    antennas_m: tuple[tuple[float, float], ...]  # x and z of Rx1, Rx2, ... in landscape mounting
    azimuth_pairs: tuple[tuple[Orientation, int, int], ...]  # the antenna at the larger x is first
    adc_max: int = Field(ge=255, le=65535)
    adc_delay_s: float = Field(ge=0)  # sampling starts this long into the ramp


BGT60TR13C = Chip(
    name="BGT60TR13C",
    antennas_m=((2.5e-3, 0), (0, 2.5e-3), (0, 0)),  # Rx3 is the corner of an L
    azimuth_pairs=(("landscape", 1, 3), ("portrait", 2, 3)),
    adc_max=4095,
    adc_delay_s=3.1125e-6,
)


class Sensor(Config):
    """One radar's settings. Its frames have the shape (rx, chirp, sample)."""

    start_frequency_hz: float = Field(ge=1e9, le=1e12)
    end_frequency_hz: float = Field(ge=1e9, le=1e12)
    samples: int = Field(ge=8, le=MAX_SAMPLES)
    chirps: int = Field(ge=1, le=MAX_CHIRPS)
    sample_rate_hz: float = Field(ge=1e3, le=1e9)
    chirp_period_s: float = Field(ge=1e-6, le=1)
    frame_period_s: float = Field(ge=1e-5, le=60)
    if_gain_db: float = Field(ge=0, le=100)
    rx_antennas: tuple[PositiveInt, ...] = Field(min_length=1)
    hp_cutoff_hz: float = Field(default=80e3, gt=0)
    aaf_cutoff_hz: float = Field(default=500e3, gt=0)
    orientation: Orientation = "landscape"
    phase_offset_deg: float = Field(default=0, ge=-180, le=180)  # the pair's, straight ahead
    chip: Chip = BGT60TR13C

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.end_frequency_hz == self.start_frequency_hz:
            raise ValueError("the end frequency must differ from the start frequency")
        if max(self.rx_antennas) > len(self.chip.antennas_m):
            raise ValueError(f"rx_antennas names an antenna that the {self.chip.name} lacks")
        if len(set(self.rx_antennas)) < len(self.rx_antennas):
            raise ValueError("rx_antennas names an antenna twice")
        return self

    def mounted(self, orientation: str) -> Self:
        if orientation not in get_args(Orientation):
            raise InputError(f"the orientation is {orientation!r}, not landscape or portrait")
        return self.model_copy(update={"orientation": orientation})

    @property
    def frame_shape(self) -> tuple[int, int, int]:
        return len(self.rx_antennas), self.chirps, self.samples

    @property
    def sweep_sign(self) -> int:
        """1 for rising chirps, and -1 for falling ones, whose beat frequencies are negative."""
        return 1 if self.end_frequency_hz > self.start_frequency_hz else -1

    @property
    def sampled_bandwidth_hz(self) -> float:
        """The part of the sweep that the ADC sees."""
        sampled_s = self.samples / self.sample_rate_hz
        sweep_hz = abs(self.end_frequency_hz - self.start_frequency_hz)
        return sweep_hz * sampled_s / (sampled_s + self.chip.adc_delay_s)

    @property
    def wavelength_m(self) -> float:
        """At the middle of the sampled part of the sweep."""
        return LIGHT_MPS / (self.end_frequency_hz - self.sweep_sign * self.sampled_bandwidth_hz / 2)

    @property
    def bin_m(self) -> float:
        """The range resolution."""
        return LIGHT_MPS / (2 * self.sampled_bandwidth_hz)

    @property
    def max_range_m(self) -> float:
        return self.bin_m * self.samples / 2

    @property
    def antennas_m(self) -> list[tuple[float, float]]:
        """x and z of each antenna on the rx axis, as mounted."""
        places = [self.chip.antennas_m[antenna - 1] for antenna in self.rx_antennas]
        return places if self.orientation == "landscape" else [(z, x) for x, z in places]

    @property
    def azimuth_rows(self) -> tuple[int, ...]:
        """Indices on the rx axis of the azimuth pair; of the last antenna if there is no pair."""
        for orientation, *pair in self.chip.azimuth_pairs:
            if orientation == self.orientation and set(pair) <= set(self.rx_antennas):
                return tuple(self.rx_antennas.index(antenna) for antenna in pair)
        return (len(self.rx_antennas) - 1,)

    @property
    def has_azimuth(self) -> bool:
        return len(self.azimuth_rows) == 2

    @property
    def phase_per_sine(self) -> float:
        """The pair's phase difference in radians, divided by the sine of the azimuth."""
        for orientation, *pair in self.chip.azimuth_pairs:
            if orientation == self.orientation:
                spacing_m = math.dist(*(self.chip.antennas_m[antenna - 1] for antenna in pair))
                return 2 * math.pi * spacing_m / self.wavelength_m
        return math.pi  # any value serves, as one antenna has no phase difference
