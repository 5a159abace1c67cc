"""Towns generated from a seed: a grid of two-lane roads with sidewalks and buildings."""

from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit

ROADS = 4  # in each direction
CELL_M = 0.25
MARGIN_M = 60.0  # of road beyond the outermost junctions

# What covers the ground. Codes 0 to 3 are lanes that lead east, north, west and south.
JUNCTION, MARKING, SIDEWALK, VERGE = range(4, 8)
# Everything that stands on the ground is an upright box along the axes: one row of these columns.
X, Y, HALF_X, HALF_Y, HEIGHT, RED, GREEN, BLUE, VX, VY = range(10)
BOX_COLUMNS = 10


class Town(NamedTuple):
    roads_m: Array  # (2, ROADS): x of the north-south roads, and y of the east-west ones
    lane_m: float
    sidewalk_m: float
    kerb_radius_m: float
    ground: Array  # (cells in x, cells in y) of ground codes
    colours: Array  # (8, 3): RGB from 0 to 1, for each ground code
    buildings: Array  # (buildings, BOX_COLUMNS)


@jit
def ground_at(ground: Array, x_m: float, y_m: float) -> int:
    i, j = int(x_m / CELL_M), int(y_m / CELL_M)
    inside = (i >= 0) & (i < ground.shape[0]) & (j >= 0) & (j < ground.shape[1])
    # Without a branch, Numba does not count references to `ground` for every pixel.
    return inside * ground[inside * i, inside * j] + (1 - inside) * VERGE


@lru_cache(maxsize=128)
def generate_town(seed: int) -> Town:
    """Towns differ in block lengths, widths, kerbs, markings, buildings and every colour."""
    rng = np.random.default_rng(seed)
    blocks_m = rng.uniform(55, 90, (2, ROADS - 1))
    roads_m = MARGIN_M + np.pad(blocks_m.cumsum(axis=1), ((0, 0), (1, 0)))
    lane_m, sidewalk_m, kerb_radius_m = rng.uniform((3.5, 2, 3), (4.5, 3.5, 6))
    ground = _pave(roads_m, lane_m, sidewalk_m, kerb_radius_m, dash_share=rng.choice([0.5, 1.0]))
    colours = np.empty((8, 3))
    colours[:MARKING] = rng.uniform(0.18, 0.42) + rng.uniform(-0.03, 0.03, 3)
    colours[MARKING] = (0.95, 0.9, rng.uniform(0.2, 0.95))
    colours[SIDEWALK] = rng.uniform(0.52, 0.75) + rng.uniform(-0.08, 0.08, 3)
    colours[VERGE] = rng.uniform((0.15, 0.35, 0.1), (0.65, 0.6, 0.35))
    setback_m = lane_m + sidewalk_m + rng.uniform(1, 5)
    buildings = _build(roads_m, setback_m, rng)
    return Town(roads_m, lane_m, sidewalk_m, kerb_radius_m, ground, colours, buildings)


def _pave(
    roads_m: Array, lane_m: float, sidewalk_m: float, kerb_radius_m: float, dash_share: float
) -> Array:
    offsets, dashes = [], []
    for centres_m in roads_m:
        at_m = np.arange(CELL_M / 2, centres_m[-1] + MARGIN_M, CELL_M)
        nearest = np.abs(at_m[:, None] - centres_m).argmin(axis=1)
        offsets.append((at_m - centres_m[nearest]).astype(np.float32))
        dashes.append(at_m % 6 < 6 * dash_share)
    dx, dy = offsets[0][:, None], offsets[1]  # from the nearest centre lines
    corner_m = np.float32(lane_m + kerb_radius_m)
    in_x, in_y = np.maximum(corner_m - np.abs(dx), 0), np.maximum(corner_m - np.abs(dy), 0)
    to_block_m2 = in_x**2 + in_y**2  # a block is a rectangle grown by the kerb's radius
    road = to_block_m2 > kerb_radius_m**2
    ground = np.full(road.shape, VERGE, np.uint8)
    ground[np.minimum(np.abs(dx), np.abs(dy)) < lane_m + sidewalk_m] = SIDEWALK
    ground[to_block_m2 > max(kerb_radius_m - sidewalk_m, 0) ** 2] = SIDEWALK
    for code, side in enumerate([dy < 0, dx > 0, dy > 0, dx < 0]):
        ground[road & side & ((in_x if code % 2 else in_y) > 0)] = code
    ground[(np.abs(dx) < CELL_M) & dashes[1] | (np.abs(dy) < CELL_M) & dashes[0][:, None]] = MARKING
    ground[road & (in_x > 0) & (in_y > 0)] = JUNCTION
    return ground


def _build(roads_m: Array, setback_m: float, rng: np.random.Generator) -> Array:
    """Up to four buildings a block, in shades of the town's own colour."""
    tallest_m, built_share, colour = rng.uniform(6, 25), rng.uniform(0.5, 1), rng.uniform(size=3)
    plots = []
    for centres_m in roads_m:
        edges_m = [0, *centres_m, centres_m[-1] + MARGIN_M]
        cuts = [np.linspace(a + setback_m, b - setback_m, 3) for a, b in pairwise(edges_m)]
        plots.append([((a + b) / 2, (b - a) / 2) for cut in cuts for a, b in pairwise(cut)])
    boxes = []
    for (x_m, half_x_m), (y_m, half_y_m) in product(*plots):
        halves_m = np.array([half_x_m, half_y_m]) - rng.uniform(0, 2, 2)
        shade = 0.25 + 0.4 * colour + rng.uniform(-0.12, 0.12, 3)
        if rng.uniform() < built_share:
            boxes.append([x_m, y_m, *halves_m, rng.uniform(4, tallest_m), *shade, 0, 0])
    return np.array(boxes)
