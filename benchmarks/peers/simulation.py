"""Point scatterers (scatterer, 3) to one raw frame (rx, chirp, sample)."""

from mmWrt.Raytracing import rt_points
from mmWrt.Scene import Antenna, Radar, Receiver, Scatterer, Transmitter
from numpy.typing import NDArray

from benchmarks.timing import best_time


def mmwrt(
    positions_m: NDArray,
    start_hz: float,
    slope_hz_per_s: float,
    sample_rate_hz: float,
    samples: int,
    chirps: int,
    chirp_period_s: float,
    spacing_m: float,
) -> tuple[float, NDArray]:
    transmitter = Transmitter(
        chirp_start_freq=start_hz,
        chirp_slope=slope_hz_per_s,
        chirp_end_time=1.1 * samples / sample_rate_hz,
        chirp_period=chirp_period_s,
        chirp_count=chirps,
    )
    antennas = Antenna(x=spacing_m), Antenna(z=spacing_m), Antenna()
    receiver = Receiver(sample_rate_hz, antennas, adc_sample_count=samples)
    radar, scatterers = Radar(transmitter, receiver), [Scatterer(*p) for p in positions_m]
    return best_time(lambda: rt_points([radar], scatterers, radar)["adc_cube"][0].swapaxes(0, 1))
