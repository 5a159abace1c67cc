"""A fake CARLA server. Maps, transforms, controls, settings and commands are the package's own.

It asserts the rules that a real server enforces by hanging, crashing or going quietly wrong.
"""

import cmath
import math
from fnmatch import fnmatch
from itertools import count, product
from types import SimpleNamespace

import numpy as np
import pytest

try:
    import carla
except ModuleNotFoundError:
    collect_ignore_glob = ["test_*.py"]

BLUEPRINTS = {
    "vehicle.tesla.model3": {"role_name"},
    "vehicle.audi.tt": {"role_name"},
    "walker.pedestrian.0001": set(),
    "controller.ai.walker": set(),
    "sensor.camera.rgb": {"image_size_x", "image_size_y", "fov"},
    "sensor.other.collision": set(),
}


def crossroads(arm_m=60.0, corner_m=9.0):
    """OpenDRIVE for four arms, each with two 4 m lanes and 2 m sidewalks, meeting at the origin."""

    def lane(number, kind, width_m, link=""):
        width = f'<width sOffset="0" a="{width_m}" b="0" c="0" d="0"/>'
        return f'<lane id="{number}" type="{kind}" level="false"><link>{link}</link>{width}</lane>'

    def road(number, junction, link, back_m, arm, length_m, shape, left, right):
        at = -back_m * 1j**arm
        return f"""<road name="r{number}" length="{length_m}" id="{number}" junction="{junction}">
        <link>{link}</link><planView><geometry s="0" x="{at.real}" y="{at.imag}"
        hdg="{arm * math.pi / 2}" length="{length_m}">{shape}</geometry></planView>
        <lanes><laneSection s="0"><left>{left}</left><center><lane id="0" type="none"/></center>
        <right>{right}</right></laneSection></lanes></road>"""

    roads, connections = [], []
    for arm in range(4):
        sides = [lane(side, "driving", 4) + lane(2 * side, "sidewalk", 2) for side in (1, -1)]
        link = '<successor elementType="junction" elementId="99"/>'
        roads.append(road(arm, -1, link, arm_m + corner_m, arm, arm_m, "<line/>", *sides))
    for number, (arm, left) in enumerate(product(range(4), (1, 0, -1)), 10):
        link = "".join(
            f'<{end} elementType="road" elementId="{other}" contactPoint="end"/>'
            for end, other in (("predecessor", arm), ("successor", (arm + 2 + left) % 4))
        )
        shape = f'<arc curvature="{left / corner_m}"/>' if left else "<line/>"
        length_m = corner_m * (math.pi / 2 if left else 2)
        right = lane(-1, "driving", 4, '<predecessor id="-1"/><successor id="1"/>')
        roads.append(road(number, 99, link, corner_m, arm, length_m, shape, "", right))
        connections.append(
            f'<connection id="{number}" incomingRoad="{arm}" connectingRoad="{number}" '
            'contactPoint="start"><laneLink from="-1" to="-1"/></connection>'
        )
    reference = "<geoReference><![CDATA[+proj=tmerc +lat_0=0 +lon_0=0]]></geoReference>"
    header = f'<header revMajor="1" revMinor="4">{reference}</header>'
    junction = f'<junction id="99" name="j">{"".join(connections)}</junction>'
    return f"<OpenDRIVE>{header}{''.join(roads)}{junction}</OpenDRIVE>"


class Blueprint:
    def __init__(self, name):
        self.id, self.attributes = name, {}

    def set_attribute(self, name, value):
        assert name in BLUEPRINTS[self.id] and isinstance(value, str)
        self.attributes[name] = value


class Actor:
    """Any kind of actor. Only a vehicle under manual control moves."""

    def __init__(self, world, blueprint, pose, parent):
        self.world, self.type_id, self.parent = world, blueprint.id, parent
        self.id, self.attributes = next(world.server.ids), dict(blueprint.attributes)
        self.at, self.yaw = complex(pose.location.x, pose.location.y), pose.rotation.yaw
        self.born, self.speed, self.control = world.server.frame, 0.0, None
        self.active = False  # listening, walking or on autopilot
        self.bounding_box = carla.BoundingBox(carla.Location(), carla.Vector3D(2.4, 1.0, 0.7))

    def _check(self, kind):
        self.world.server.answer()
        assert self.type_id.startswith(kind) and self.id in self.world.actors

    def get_transform(self):
        assert self.world.server.frame >= self.born + 2, "tick a few times after spawning"
        location = carla.Location(self.at.real, self.at.imag)
        return carla.Transform(location, carla.Rotation(yaw=self.yaw))

    def get_velocity(self):
        return self.get_transform().get_forward_vector() * self.speed

    def set_target_velocity(self, velocity):
        self.speed = velocity.length()

    def apply_control(self, control):
        self._check("vehicle")
        assert 0 <= control.throttle <= 1 and 0 <= control.brake <= 1 and abs(control.steer) <= 1
        self.control = control

    def set_autopilot(self, enabled, port, /):
        self._check("vehicle")
        assert port == self.world.server.manager.port and self.world.server.manager.seeded
        self.active = enabled

    def listen(self, callback):
        self._check("sensor")
        self.active, self.callback = True, callback

    def start(self):
        self._check("controller")
        assert self.parent.type_id.startswith("walker") and self.world.server.frame > self.born
        self.active = True

    def stop(self):
        self._check(("sensor", "controller"))
        self.active = False

    def go_to_location(self, location):
        assert self.active and isinstance(location, carla.Location)

    def set_max_speed(self, speed):
        assert self.active and 0 < speed < 3

    def advance(self, tick_s):
        server = self.world.server
        if self.control is not None:
            push = 4 * self.control.throttle - 8 * self.control.brake
            self.speed = max(self.speed + push * tick_s, 0)
            self.yaw += math.degrees(self.control.steer * self.speed * tick_s / 2.2)
            self.at += cmath.rect(self.speed * tick_s, math.radians(self.yaw))
        elif self.active and self.type_id == "sensor.camera.rgb" and server.renders:
            width, height = (int(self.attributes[f"image_size_{axis}"]) for axis in "xy")
            assert width % 64 == 0
            for frame in (server.frame - 1, server.frame):  # a stale image comes first
                bgra = np.full((height, width, 4), (frame % 256, 100, 200, 255), np.uint8)
                bgra[: height // 2, : width // 2, 1] = 0
                self.callback(SimpleNamespace(frame=frame, raw_data=memoryview(bgra.tobytes())))
        elif self.active and self.type_id == "sensor.other.collision":
            landing = server.frame == self.born + 1
            for _ in range(3 if landing or server.crashing else 0):
                self.callback(SimpleNamespace(frame=server.frame))


class FakeWorld:
    def __init__(self, server, town):
        self.server, self.town, self.actors = server, town, {}
        self.synchronous, self.tick_s, self.walkers_seeded = False, None, False
        self.rng = np.random.default_rng(0)

    def get_map(self):
        assert self.town not in self.server.maps_sent, "get_map is slow: call it once a town"
        self.server.maps_sent.add(self.town)
        roads = carla.Map(self.town, crossroads())
        places = [point.transform for point in roads.generate_waypoints(12.0)]
        roads.get_spawn_points = lambda: places
        return roads

    def get_settings(self):
        self.server.answer()
        return carla.WorldSettings(self.synchronous, False, self.tick_s or 0.0)

    def apply_settings(self, settings):
        self.synchronous, self.tick_s = settings.synchronous_mode, settings.fixed_delta_seconds
        assert not self.synchronous or 0 < self.tick_s <= 0.1

    def get_blueprint_library(self):
        def matching(pattern):
            return [Blueprint(name) for name in BLUEPRINTS if fnmatch(name, pattern)]

        return SimpleNamespace(filter=matching, find=lambda name: matching(name)[0])

    def set_weather(self, weather):
        assert isinstance(weather, carla.WeatherParameters)
        self.weather = weather

    def set_pedestrians_seed(self, seed):
        self.walkers_seeded = isinstance(seed, int)

    def set_pedestrians_cross_factor(self, share):
        assert 0 <= share <= 1

    def get_random_location_from_navigation(self):
        assert self.walkers_seeded
        x_m = self.rng.uniform(-60, 60)
        return None if abs(x_m) < 15 else carla.Location(x_m, 5.0)

    def try_spawn_actor(self, blueprint, pose):
        at = complex(pose.location.x, pose.location.y)
        taken = any(abs(a.at - at) < 2 for a in self.actors.values() if a.parent is None)
        if taken or pose.location.z < 0.1 * (blueprint.attributes != {}) or self.server.refuses():
            return None
        return self.spawn_actor(blueprint, pose, None)

    def spawn_actor(self, blueprint, pose, attach_to):
        assert self is self.server.world and isinstance(pose, carla.Transform)
        actor = Actor(self, blueprint, pose, attach_to)
        self.actors[actor.id] = actor
        return actor

    def tick(self):
        self.server.answer()
        assert self is self.server.world and self.synchronous and self.server.manager.synchronous
        self.server.frame += 1
        for actor in self.actors.values():
            actor.advance(self.tick_s)
        return self.server.frame

    def having(self, prefix):
        return [actor for actor in self.actors.values() if actor.type_id.startswith(prefix)]


class FakeManager:
    def __init__(self, server):
        self.server, self.synchronous, self.seeded, self.port = server, False, False, None

    def set_synchronous_mode(self, on):
        assert self.server.world.synchronous or not on, "make the world synchronous first"
        self.synchronous = on

    def set_random_device_seed(self, seed):
        self.seeded = isinstance(seed, int)


class FakeServer:
    """Stands for both the server and `carla.Client`."""

    def __init__(self):
        self.version, self.timeout_s, self.frame, self.ids = "0.9.16", 5.0, 0, count(1)
        self.loads, self.maps_sent, self.spawns = [], set(), count()
        self.renders, self.crashing, self.alive, self.refuse_every = True, False, True, 3
        self.world, self.manager = FakeWorld(self, "Town10HD"), FakeManager(self)

    def answer(self):
        if not self.alive:
            raise RuntimeError("time-out while waiting for the simulator")

    def refuses(self):
        return next(self.spawns) % self.refuse_every == 0

    def set_timeout(self, seconds):
        self.timeout_s = seconds

    def get_server_version(self):
        return self.version

    def get_client_version(self):
        return "0.9.16"

    def get_available_maps(self):
        return [f"/Game/Carla/Maps/Town{name}" for name in ("01", "02", "03", "04", "05", "10HD")]

    def get_world(self):
        return self.world

    def load_world(self, town):
        assert self.timeout_s >= 30, "a map takes longer to load"
        assert self.is_clean(), "leave synchronous mode before loading"
        self.loads.append(town)
        self.world = FakeWorld(self, town)
        return self.world

    def get_trafficmanager(self, port, /):
        self.manager.port = port
        return self.manager

    def apply_batch_sync(self, commands, tick):
        self.answer()
        responses = []
        for command in commands:
            assert isinstance(command, carla.command.DestroyActor)
            actor = self.world.actors.pop(command.actor_id, None)
            assert actor is None or not actor.active, "stop an actor before destroying it"
            responses.append(SimpleNamespace(error="" if actor else "actor not found"))
        if tick:
            self.world.tick()
        return responses

    def is_clean(self):
        return not (self.world.actors or self.world.synchronous or self.manager.synchronous)


@pytest.fixture(scope="session")
def town_map():
    return carla.Map("crossroads", crossroads())


@pytest.fixture
def carla_world(world, monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path)
    settings = world.carla.model_copy(update={"timeout_s": 0.2, "traffic_manager_port": 8123})
    return world.model_copy(update={"simulator": "carla", "carla": settings})


@pytest.fixture
def server(monkeypatch):
    fake = FakeServer()
    monkeypatch.setattr(carla, "Client", lambda host, port: fake)
    return fake
