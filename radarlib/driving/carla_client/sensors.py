"""The car's camera and collision sensor."""

import math
import queue
from typing import Any

import carla
import numpy as np

from radarlib.base import Array
from radarlib.driving.carla_client.server import Server, attempt
from radarlib.driving.config import Camera
from radarlib.driving.tasks import HORIZON_SHARE

AHEAD_M = 1.0  # of the car's centre, which keeps its roof out of the picture


class Sensors:
    """CARLA needs a width divisible by 64, so it draws a finer image that is averaged down."""

    def __init__(self, server: Server, car: Any, camera: Camera) -> None:
        self._camera, self._timeout_s = camera, server.settings.timeout_s
        self._scale = 64 // math.gcd(camera.width_px, 64)
        self._images: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._collisions: list[Any] = []
        library = server.world.get_blueprint_library()
        rgb = library.find("sensor.camera.rgb")
        rgb.set_attribute("image_size_x", str(self._scale * camera.width_px))
        rgb.set_attribute("image_size_y", str(self._scale * camera.height_px))
        rgb.set_attribute("fov", str(camera.field_of_view_deg))
        down_deg = math.degrees(
            math.atan((0.5 - HORIZON_SHARE) * camera.height_px / camera.focal_px)
        )
        mount = carla.Transform(
            carla.Location(x=AHEAD_M, z=camera.mount_height_m), carla.Rotation(pitch=-down_deg)
        )
        for blueprint, pose, receive in (
            (rgb, mount, self._images.put),
            (library.find("sensor.other.collision"), carla.Transform(), self._collisions.append),
        ):
            sensor = server.spawn(blueprint, pose, car)
            sensor.listen(receive)
            server.on_clear.callback(attempt, sensor.stop)

    def image(self, frame: int) -> Array:
        """The picture of the tick that returned `frame`: (height, width, 3), RGB bytes."""
        try:
            while (image := self._images.get(timeout=self._timeout_s)).frame < frame:
                pass
        except queue.Empty:
            image = None
        if image is None or image.frame != frame:
            raise TimeoutError(
                f"CARLA sent no camera image for frame {frame}: "
                "is rendering off, or is another client ticking the server?"
            )
        blocks = (self._camera.height_px, self._scale, self._camera.width_px, self._scale, 4)
        bgra = np.frombuffer(image.raw_data, np.uint8).reshape(blocks).mean(axis=(1, 3))
        return bgra[..., 2::-1].round().astype(np.uint8)

    def collided(self) -> bool:
        """Whether any collision has come in since the last call. This never waits for one."""
        count = len(self._collisions)
        del self._collisions[:count]
        return count > 0
