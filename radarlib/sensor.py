"""Chirp settings of the BGT60TR13C, and the physics that follows from them."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from radarlib.base import Config, InputError

LIGHT_MPS = 299_792_458.0
ANTENNA_SPACING_M = 2.5e-3
ADC_DELAY_S = 3.1125e-6  # sampling starts this long into the ramp
ADC_MAX = 4095
MAX_SAMPLES = 4096
MAX_CHIRPS = 1024
Orientation = Literal["landscape", "portrait"]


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
    rx_antennas: tuple[Literal[1, 2, 3], ...] = Field(min_length=1)
    hp_cutoff_hz: float = Field(default=80e3, gt=0)
    aaf_cutoff_hz: float = Field(default=500e3, gt=0)
    orientation: Orientation = "landscape"

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.end_frequency_hz <= self.start_frequency_hz:
            raise ValueError("the end frequency must be above the start frequency")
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
    def sampled_bandwidth_hz(self) -> float:
        """The part of the sweep that the ADC sees."""
        sampled_s = self.samples / self.sample_rate_hz
        sweep_hz = self.end_frequency_hz - self.start_frequency_hz
        return sweep_hz * sampled_s / (sampled_s + ADC_DELAY_S)

    @property
    def wavelength_m(self) -> float:
        """At the middle of the sampled part of the sweep."""
        return LIGHT_MPS / (self.end_frequency_hz - self.sampled_bandwidth_hz / 2)

    @property
    def bin_m(self) -> float:
        """The range resolution."""
        return LIGHT_MPS / (2 * self.sampled_bandwidth_hz)

    @property
    def max_range_m(self) -> float:
        return self.bin_m * self.samples / 2

    @property
    def azimuth_rows(self) -> tuple[int, ...]:
        """Indices on the rx axis of the azimuth pair, Rx3 last; of one antenna if there is none."""
        pair = (1, 3) if self.orientation == "landscape" else (2, 3)
        if set(pair) <= set(self.rx_antennas):
            return tuple(self.rx_antennas.index(antenna) for antenna in pair)
        return (len(self.rx_antennas) - 1,)

    @property
    def has_azimuth(self) -> bool:
        return len(self.azimuth_rows) == 2
