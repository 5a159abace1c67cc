"""The most likely people in a stretch of time, from all its detections at once."""

import numpy as np

from radarlib.base import Array
from radarlib.detection.clouds.detector import is_held
from radarlib.site.floor import Detected, Floor, interleaved
from radarlib.tracking.fusion import Fusion
from radarlib.tracking.linking import link
from radarlib.tracking.management import LOOK_S, REPORT, UNMEASURED
from radarlib.tracking.smoothing import SIGHTING, smoothed

FAINT_DB = 0.6  # the neural detector's peaks count from here, as linking weighs each one
BREAK_S = 0.3  # the tracks that are linked end after this long unseen
SURE = 0.7  # a path begins and ends with a detection of this probability
UNSURE = 10.0  # in smoothing, the variances of the others are this much larger
# The share of time in which a path must be detected, by the key of the detector's description
RENTS = {"detector": 0.25, "groups": 0.35, "images": 0.15}


def best_tracks(floor: Floor, views: Detected, time_s: Array) -> Array:
    """The REPORTs at `time_s` (frame,). Of n radars, view n + k is radar k's backward run."""
    rows, first = _sightings(floor, views), floor.radars[0].model.description
    period_s = min(radar.sensor.frame_period_s for radar in floor.radars)
    rent = next(rent for kind, rent in RENTS.items() if getattr(first, kind))
    rows["path"] = link(rows, (time_s[0], time_s[-1]), period_s, rent)
    return _reports(rows[rows["path"] > 0], time_s, first.settings.extent_m)


def _sightings(floor: Floor, views: Detected) -> Array:
    """The detections of all tracks that no radar refutes, by track and time."""
    records, described = np.tile(floor.records, 2), [r.model.description for r in floor.radars] * 2
    settings = records["settings"]
    settings["threshold_db"][[own.detector is not None for own in described]] = FAINT_DB
    settings["birth_db"] = settings["keep_db"] = settings["threshold_db"]
    settings["delete_s"] = BREAK_S
    for rule in ("confirm_s", "sure_db", "recall_s", "recover_m", "rest_s"):
        settings[rule] = 0
    if len(floor.radars) == 1:  # a radar's two runs cannot refute each other
        records["coverage"] = 0
    frames = interleaved(views)[0]
    since_s = frames.time_s - frames.time_s[0]
    _, points, owners = Fusion(records).track(frames._replace(time_s=since_s))
    order = np.argsort(frames.start + frames.stop, kind="stable")
    frame = np.repeat(order, (frames.stop - frames.start)[order])[owners > 0]
    points, view = points[owners > 0], frames.radar[frame]
    sureness = np.sqrt(points["confidence"])
    grouped = np.array([own.groups is not None for own in described])[view]

    rows, own = np.empty(len(points), SIGHTING), settings[view]
    rows["path"], rows["time_s"] = owners[owners > 0], frames.time_s[frame]
    rows["sure"] = (sureness > SURE) & ~(grouped & is_held(points))
    rows["radar"] = view % len(floor.radars)
    ahead = np.column_stack([np.sin(points["azimuth_rad"]), np.cos(points["azimuth_rad"])])
    ahead = np.einsum("pij,pi->pj", records["turn"][view], ahead)
    rows["sin"], rows["cos"] = ahead.T
    rows["x_m"], rows["y_m"] = (records["origin_m"][view] + points["range_m"][:, None] * ahead).T
    dt_s = np.minimum(frames.dt_s[frame], 2 * records["period_s"][view])
    rows["seen_s"], rows["speed_mps"] = sureness * dt_s / 2, np.nan_to_num(points["speed_mps"])
    looks = np.clip(dt_s / LOOK_S, 1e-3, 1) * points["confidence"] ** 2
    across_m = (
        own["azimuth_std_rad"] * points["azimuth_spread"] * np.maximum(points["range_m"], 0.1)
    )
    speed_m2ps2 = (own["speed_std_mps"] * points["speed_spread"]) ** 2 / looks
    rows["along_m2"] = (own["range_std_m"] * points["range_spread"]) ** 2 / looks
    rows["across_m2"] = across_m**2 / looks
    rows["speed_m2ps2"] = np.where(np.isnan(points["speed_mps"]), UNMEASURED, speed_m2ps2)
    return rows[np.lexsort((rows["time_s"], rows["path"]))]


def _reports(rows: Array, time_s: Array, extent_m: float) -> Array:
    """Each path, smoothed, in every frame from its first sure detection to its last."""
    rows = rows[np.lexsort((rows["time_s"], rows["path"]))]
    sure = rows[rows["sure"] > 0]
    for name in "along_m2", "across_m2", "speed_m2ps2":
        rows[name][rows["sure"] == 0] *= UNSURE
    paths, first, counts = np.unique(sure["path"], return_index=True, return_counts=True)
    starts = np.searchsorted(time_s, sure["time_s"][first])
    stops = np.searchsorted(time_s, sure["time_s"][first + counts - 1], "right")
    reports = np.zeros((stops - starts).sum(), REPORT)
    reports["id"] = np.repeat(paths, stops - starts)
    reports["frame"] = np.concatenate([np.arange(0), *map(np.arange, starts, stops)])
    wanted = np.repeat(sure[first], stops - starts)
    wanted["time_s"], wanted["along_m2"] = time_s[reports["frame"]], np.inf
    rows = np.concatenate([rows, wanted])
    rows = rows[np.lexsort((rows["time_s"], rows["path"]))]
    states = smoothed(rows, np.isinf(rows["along_m2"]))
    reports["x_m"], reports["y_m"], reports["vx_mps"], reports["vy_mps"] = states["x"].T
    reports["var_x_m2"] = states["P"][:, 0, 0] + extent_m**2
    reports["var_y_m2"] = states["P"][:, 1, 1] + extent_m**2
    reports["cov_xy_m2"] = states["P"][:, 0, 1]
    return reports[np.argsort(reports["frame"], kind="stable")]
