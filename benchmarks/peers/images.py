"""Raw frames (frame, rx, chirp, sample) to CFAR masks (frame, range bin, angle)."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import correlate1d

from benchmarks.timing import best_time

BLOCK = 128  # frames; the fastest of 8, 32, 128 and 512


def plain_numpy(
    frames: NDArray, phase_rad: NDArray, loading: float, guard: int, training: int, threshold: float
) -> tuple[float, NDArray]:
    """Batched and in single precision: rfft, inv and a box filter."""
    bins = frames.shape[-1] // 2
    window = np.hanning(2 * bins + 2)[1:-1].astype(np.float32)
    steering = np.stack([np.exp(1j * phase_rad), np.ones_like(phase_rad)]).astype(np.complex64)
    pairs = (steering.conj()[:, None] * steering).reshape(4, -1)
    box = np.r_[np.ones(training), np.zeros(2 * guard + 1), np.ones(training)]
    average = correlate1d(np.eye(bins, dtype=np.float32), box, axis=0, mode="constant")
    average /= average.sum(axis=1, keepdims=True)

    def masks(block: NDArray) -> NDArray:
        x = block[:, ::2].astype(np.float32)
        x -= x.mean(axis=3, keepdims=True)
        x -= x.mean(axis=2, keepdims=True)
        x *= window
        spectra = np.fft.rfft(x, norm="ortho")[..., :bins]
        cross = (spectra[:, 0] * spectra[:, 1].conj()).mean(axis=1)
        first, second = (np.abs(spectra) ** 2).mean(axis=2).swapaxes(0, 1)
        load = loading * (first + second) / 2
        covariance = np.stack([first + load, cross, cross.conj(), second + load], axis=-1)
        inverse = np.linalg.inv(covariance.reshape(-1, 2, 2))
        image = 1 / (inverse.reshape(-1, 4) @ pairs).real.reshape(len(x), bins, -1)
        return image > threshold * (average @ image)

    starts = range(0, len(frames), BLOCK)
    return best_time(lambda: np.concatenate([masks(frames[at : at + BLOCK]) for at in starts]))


def openradar(
    frames: NDArray, phase_rad: NDArray, guard: int, training: int, threshold: float
) -> tuple[float, NDArray]:
    """Frame by frame, as its interface asks. Answers with the image inside the mask."""
    from mmwave import dsp

    steering = np.stack([np.exp(1j * phase_rad), np.ones_like(phase_rad)], axis=1)

    def detected(frame: NDArray) -> NDArray:
        x = frame[::2] - frame[::2].mean(axis=2, keepdims=True)
        spectra = dsp.range_processing(x, dsp.utils.Window.HANNING)
        cube = dsp.clutter_removal(spectra.swapaxes(0, 1)).swapaxes(0, 1)
        bins = range(x.shape[2] // 2)
        image = np.array([dsp.aoa_capon(cube[..., k], steering, magnitude=True)[0] for k in bins])
        background = dsp.ca_(image.T, guard, training, mode="reflect", l_bound=0)[1].T
        return image * (image > threshold * background)

    return best_time(lambda: np.array([detected(frame) for frame in frames]))
