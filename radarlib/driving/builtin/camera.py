"""A first-person pinhole camera over a ground plane with upright boxes, in any weather."""

import math

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit_fast
from radarlib.driving.builtin.town import (
    HALF_X,
    HALF_Y,
    HEIGHT,
    RED,
    SIDEWALK,
    X,
    Y,
    ground_at,
)

# Named after CARLA's presets: light RGB, sky RGB, wetness, share of pixels with rain, sight in m.
WEATHERS = {
    "ClearNoon": (1.0, 1.0, 1.0, 0.5, 0.7, 0.95, 0.0, 0.0, 400),
    "CloudyNoon": (0.85, 0.85, 0.88, 0.72, 0.75, 0.8, 0.0, 0.0, 250),
    "WetNoon": (0.95, 0.95, 1.0, 0.55, 0.7, 0.9, 0.6, 0.0, 300),
    "WetCloudyNoon": (0.78, 0.8, 0.85, 0.68, 0.7, 0.75, 0.6, 0.0, 180),
    "HardRainNoon": (0.62, 0.65, 0.72, 0.48, 0.5, 0.56, 1.0, 0.1, 70),
    "ClearSunset": (0.95, 0.72, 0.55, 0.95, 0.6, 0.38, 0.0, 0.0, 300),
    "WetSunset": (0.88, 0.68, 0.55, 0.9, 0.58, 0.42, 0.6, 0.0, 220),
    "SoftRainSunset": (0.72, 0.56, 0.5, 0.65, 0.48, 0.42, 0.8, 0.04, 110),
}
LIGHT, SKY, WETNESS, RAIN, SIGHT = 0, 3, 6, 7, 8
NEAREST_M = 0.3


@jit_fast
def _shade(colour: float, channel: int, depth_m: float, weather: Array) -> float:
    """One channel of a lit colour, faded into the sky with distance, from 0 to 255."""
    clear = weather[SIGHT] / (weather[SIGHT] + depth_m)
    return 255 * (clear * colour * weather[LIGHT + channel] + (1 - clear) * weather[SKY + channel])


@jit_fast
def draw_ground(
    image: Array, pose: Array, lens: Array, ground: Array, colours: Array, weather: Array
) -> None:
    """Fill `image` (height, width, 3). `lens` is the focal length, horizon row and height in m."""
    height, width, _ = image.shape
    focal_px, horizon_px, eye_m = lens
    cos, sin = math.cos(pose[3]), math.sin(pose[3])
    shades = np.empty(colours.shape, np.uint8)
    for row in range(height):
        if row + 0.5 <= horizon_px:
            for channel in range(3):
                sky = np.uint8(255 * weather[SKY + channel])
                for column in range(width):
                    image[row, column, channel] = sky
            continue
        depth_m = eye_m * focal_px / (row + 0.5 - horizon_px)
        mirrored = 0.4 * depth_m / (depth_m + 15)  # a wet road is darker, and mirrors the sky
        for code in range(len(colours)):
            wet = weather[WETNESS] * (code < SIDEWALK)
            for channel in range(3):
                colour = colours[code, channel] * (1 - 0.4 * wet)
                colour += wet * mirrored * (weather[SKY + channel] - colour)
                shades[code, channel] = _shade(colour, channel, depth_m, weather)
        x_m, y_m, pixel_m = pose[0] + depth_m * cos, pose[1] + depth_m * sin, depth_m / focal_px
        for column in range(width):
            left_m = (width / 2 - column - 0.5) * pixel_m
            code = ground_at(ground, x_m - left_m * sin, y_m + left_m * cos)
            for channel in range(3):
                image[row, column, channel] = shades[code, channel]


@jit_fast
def _columns(ahead_m: float, left_m: float, radius_m: float, focal_px: float, width: int) -> range:
    """Columns that include all those in which a disc on the ground can appear."""
    far_m, near_m = ahead_m + radius_m, max(ahead_m - radius_m, NEAREST_M)
    if far_m < NEAREST_M:
        return range(0)
    most = max((left_m + radius_m) / near_m, (left_m + radius_m) / far_m)
    least = min((left_m - radius_m) / near_m, (left_m - radius_m) / far_m)
    first, last = int(width / 2 - most * focal_px), int(width / 2 - least * focal_px)
    return range(max(first, 0), min(last + 1, width))


@jit_fast
def draw_boxes(
    image: Array, depths_m: Array, pose: Array, lens: Array, boxes: Array, weather: Array
) -> None:
    """Draw `boxes` where they are nearer than `depths_m` (height, width), and update that."""
    height, width, _ = image.shape
    focal_px, horizon_px, eye_m = lens
    cos, sin = math.cos(pose[3]), math.sin(pose[3])
    per_x, per_y = np.empty(width), np.empty(width)  # depth a metre, on each ray
    for column in range(width):
        left = (width / 2 - column - 0.5) / focal_px
        per_x[column], per_y[column] = 1 / (cos - left * sin), 1 / (sin + left * cos)
    for i in range(len(boxes)):
        dx, dy = boxes[i, X] - pose[0], boxes[i, Y] - pose[1]
        half_x, half_y, top_m = boxes[i, HALF_X], boxes[i, HALF_Y], boxes[i, HEIGHT]
        radius_m = math.sqrt(half_x**2 + half_y**2)
        for column in _columns(dx * cos + dy * sin, dy * cos - dx * sin, radius_m, focal_px, width):
            mid_x, span_x = dx * per_x[column], half_x * abs(per_x[column])
            mid_y, span_y = dy * per_y[column], half_y * abs(per_y[column])
            enters_m = max(mid_x - span_x, mid_y - span_y)
            leaves_m = min(mid_x + span_x, mid_y + span_y)
            if not NEAREST_M < enters_m < leaves_m:
                continue
            top_px = horizon_px + (eye_m - top_m) * focal_px / (
                enters_m if top_m > eye_m else leaves_m
            )
            top = max(int(top_px + 0.5), 0)
            if top >= height or depths_m[top, column] <= enters_m:  # what hides its top hides all
                continue
            bottom_px = horizon_px + eye_m * focal_px / enters_m
            face = 1.0 if mid_x - span_x > mid_y - span_y else 0.8
            red = _shade(face * boxes[i, RED], 0, enters_m, weather)
            green = _shade(face * boxes[i, RED + 1], 1, enters_m, weather)
            blue = _shade(face * boxes[i, RED + 2], 2, enters_m, weather)
            for row in range(top, min(int(bottom_px + 0.5), height)):
                if enters_m < depths_m[row, column]:
                    depths_m[row, column] = enters_m
                    image[row, column, 0] = red
                    image[row, column, 1] = green
                    image[row, column, 2] = blue


@jit_fast
def draw_rain(image: Array, weather: Array, frame: int) -> None:
    """Pale streaks, placed by a generator of their own so that weather changes nothing else."""
    height, width, _ = image.shape
    length = max(height // 16, 2)
    state = frame * 7919
    for _ in range(int(weather[RAIN] * height * width / length)):
        state = (state * 1103515245 + 12345) % 2**31
        top, column = divmod((state >> 8) % (height * width), width)
        for row in range(top, min(top + length, height)):
            for channel in range(3):
                image[row, column, channel] = 0.7 * image[row, column, channel] + 60
