"""Animations of a matplotlib figure."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from tqdm import tqdm


def save_gif(
    path: Path,
    figure: Figure,
    update: Callable[[int], Iterable[Artist]],
    frames: Iterable[int],
    picture_s: float,
) -> None:
    """`figure` is the background. `update(frame)` gives the artists to draw over it."""
    canvas, pictures = FigureCanvasAgg(figure), []
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    for frame in tqdm(frames, "animating", disable=None, delay=1, leave=False):
        canvas.restore_region(background)
        for artist in update(frame):
            figure.draw_artist(artist)
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        pictures.append(picture.quantize(128, Image.Quantize.FASTOCTREE))
    first, *rest = pictures
    duration_ms = 1000 * picture_s
    first.save(
        path, save_all=True, append_images=rest, duration=duration_ms, loop=0, optimize=False
    )
