"""Clouds (cloud, point, 2) to a cluster label for each point, with one call a cloud."""

import numpy as np
from mmwcore.core import DBSCANSpec, PointCloudFrame
from mmwcore.dsp.clustering import cluster_point_cloud
from numpy.typing import NDArray
from sklearn.cluster import DBSCAN

from benchmarks.timing import best_time


def scikit_learn(clouds: NDArray, radius_m: float) -> tuple[float, list[NDArray]]:
    dbscan = DBSCAN(eps=radius_m, min_samples=1)
    return best_time(lambda: [dbscan.fit_predict(cloud) for cloud in clouds])


def mmwcore(clouds: NDArray, radius_m: float) -> tuple[float, list[NDArray]]:
    frames = [PointCloudFrame(np.pad(cloud, [(0, 0), (0, 1)])) for cloud in clouds]
    spec = DBSCANSpec(eps_m=radius_m, min_samples=1, use_z=False)
    return best_time(lambda: [cluster_point_cloud(frame, spec).point_labels for frame in frames])
