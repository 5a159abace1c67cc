"""The site file: radars, walls, ignored areas, zones and doors, in metres on the floor."""

import math
from pathlib import Path
from typing import Annotated, Any

import shapely
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, field_validator

from radarlib.base import Array, Config, InputError
from radarlib.core.pose import MAX_PLACE_M, Pose
from radarlib.files.disk import errors_named
from radarlib.tracking.fusion import MAX_RADARS

ALL = "all"  # the zone that every site has
MAX_BYTES = 2**17
MAX_NAMES, MAX_CORNERS = 200, 200


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError("a name must be printable text on one line")
    return name


def _simple(corners: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    if len(set(corners)) < 3:
        raise ValueError("a polygon needs three or more corners")
    if not shapely.MultiPoint(corners).convex_hull.area:
        raise ValueError("the polygon's corners lie on one line")
    if not (polygon := shapely.Polygon(corners)).is_valid:
        where = shapely.is_valid_reason(polygon).partition("[")[2].rstrip("]").replace(" ", ", ")
        raise ValueError(f"the polygon crosses itself at [{where}]; list its corners in order")
    return corners


def _apart(ends: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    if len(ends) != 2 or math.dist(*ends) < 0.01:
        raise ValueError("a door is two different points")
    return ends


Metres = Annotated[float, Field(ge=-MAX_PLACE_M, le=MAX_PLACE_M)]
Points = Annotated[tuple[tuple[Metres, Metres], ...], Field(max_length=MAX_CORNERS)]
Polygon = Annotated[Points, AfterValidator(_simple)]
Name = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_printable)]
EMPTY = (None, "", "~", "null")  # as YAML spells it


def _given(section: Any) -> Any:
    """Without the keys that have no value."""
    if isinstance(section, dict):
        return {key: value for key, value in section.items() if value not in EMPTY}
    return {} if section in EMPTY else section


class Site(Config):
    """The first of `radars` gives the results their frames and times."""

    radars: dict[Name, Annotated[Pose, BeforeValidator(_given)]] = Field(
        min_length=1,
        max_length=MAX_RADARS // 2,  # hindsight looks through each one twice
    )
    walls: Annotated[Points, AfterValidator(lambda corners: corners and _simple(corners))] = ()
    ignore: dict[Name, Polygon] = Field(default={}, max_length=MAX_NAMES)
    zones: dict[Name, Polygon] = Field(default={}, max_length=MAX_NAMES)
    doors: dict[Name, Annotated[Points, AfterValidator(_apart)]] = Field(
        default={}, max_length=MAX_NAMES
    )

    @field_validator("zones")
    @classmethod
    def _leaves_all_alone(cls, zones: dict[str, Any]) -> dict[str, Any]:
        if ALL in zones:
            raise ValueError(f"{ALL} is the whole site, so no zone may have that name")
        return zones

    def pose(self, name: str) -> Pose:
        if name not in self.radars:
            raise InputError(f"the radar {name} is unknown: the site has {', '.join(self.radars)}")
        return self.radars[name]


def depth_m(areas: Any, places_m: Array) -> Array:
    """How far within Shapely's `areas` the `places_m` (..., 2) are; negative outside."""
    distance_m = shapely.distance(shapely.boundary(areas), shapely.points(places_m))
    return distance_m * (2 * shapely.intersects_xy(areas, places_m[..., 0], places_m[..., 1]) - 1)


def read_site(path: str | Path) -> Site:
    from ruamel.yaml import YAML, YAMLError  # slow to import, and only needed here

    path = Path(path)
    with errors_named(path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"is over the limit of {MAX_BYTES >> 10} kB for a site file")
        try:  # every value is read as text, so that names such as 01 and no stay as they are
            document = YAML(typ="base", pure=True).load(path.read_bytes())
        except (YAMLError, RecursionError, TypeError) as error:
            mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
            line = f"line {mark.line + 1}: " if mark else ""
            raise InputError(f"is not valid YAML: {line}{problem!s:.200}") from None
        if not isinstance(document, dict):
            raise InputError("is not a site file: it needs the key radars")
        return as_site(document)


def as_site(fields: dict[str, Any]) -> Site:
    """From a user's values."""
    try:
        return Site.model_validate(_given(fields))
    except ValidationError as error:
        problems = sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise InputError(_describe(problems[0])) from None


def _describe(problem: Any) -> str:
    """One of pydantic's complaints, for somebody who typed the file."""
    place, kind = problem["loc"], problem["type"]
    cause = problem["msg"].removeprefix("Value error, ")
    if kind == "extra_forbidden":
        cause = f"no such key; use {', '.join((Pose if len(place) > 1 else Site).model_fields)}"
    elif len(place) > 1 and place[0] != "radars" and kind in ("missing", "tuple_type", "too_long"):
        cause = f"must be a list of up to {MAX_CORNERS} points, each [x, y]"
    elif kind in ("dict_type", "model_type"):
        cause = "must be a mapping, such as {key: value}"
    return f"{'.'.join(key for key in place if isinstance(key, str)):.200}: {cause}"


def write_site(site: Site, path: Path) -> None:
    """With only the keys that were given, and a line for each radar, polygon and door."""
    from ruamel.yaml import YAML, CommentedMap, CommentedSeq

    def inline(value: Any) -> Any:
        flow = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
        flow.fa.set_flow_style()
        return flow

    document = site.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    for key, value in document.items():
        named = isinstance(value, dict)
        document[key] = (
            {name: inline(each) for name, each in value.items()} if named else inline(value)
        )
    yaml = YAML(pure=True)
    yaml.width = 10_000
    yaml.dump(document, path)
