"""One person's passages through doors. Places are x + iy, in metres."""

from collections import deque
from collections.abc import Mapping, Sequence

CLEAR_M = 0.3  # a passage counts this far past the line, so hovering on it counts for nothing
JAMB_M = 0.3  # a track may miss the opening by this much
# A radar often first sees somebody once they are through, and loses them just before. So a track
# that begins or ends with a walk of STRIDE_M within STRIDE_S is carried on, straight, by UNSEEN_M.
STRIDE_M, STRIDE_S, UNSEEN_M = 0.4, 1.2, 1.1


class Passages:
    """Each call returns the passages that it completes, as (`in` or `out`, the door's name)."""

    def __init__(self, doors: Mapping[str, Sequence[Sequence[float]]]) -> None:
        ends = {name: (complex(*start), complex(*end)) for name, (start, end) in doors.items()}
        self._doors = [(name, start, end - start) for name, (start, end) in ends.items()]
        self._sides = dict.fromkeys(doors, 0)  # 1 is left, -1 is right, and 0 not yet known
        self._through = dict.fromkeys(doors, False)  # whether the line was last crossed in the door
        self._trail: deque[tuple[float, complex]] = deque()
        self._at: complex | None = None  # None while the first stride is awaited

    def move(self, now_s: float, place: complex) -> list[tuple[str, str]]:
        trail, way = self._trail, [place]
        trail.append((now_s, place))
        if self._at is None:
            first_s, first = trail[0]
            if abs(place - first) < STRIDE_M and now_s - first_s < STRIDE_S:
                return []
            way = [*_beyond(place, first), *(at for _, at in trail)]
        while now_s - trail[0][0] > STRIDE_S:
            trail.popleft()
        return self._walk(way)

    def vanish(self) -> list[tuple[str, str]]:
        last = self._trail[-1][1]
        earlier = (at for _, at in reversed(self._trail) if abs(last - at) >= STRIDE_M)
        return self._walk(_beyond(next(earlier, last), last))

    def _walk(self, way: Sequence[complex]) -> list[tuple[str, str]]:
        passages = []
        for place in way:
            before, self._at = place if self._at is None else self._at, place
            for name, start, span in self._doors:
                width_m = abs(span)  # `old` and `new` are along the door, and to its left
                old, new = (before - start) * width_m / span, (place - start) * width_m / span
                if (old.imag > 0) != (new.imag > 0):
                    along_m = old.real + (new.real - old.real) * old.imag / (old.imag - new.imag)
                    self._through[name] = -JAMB_M <= along_m <= width_m + JAMB_M
                if abs(new.imag) >= CLEAR_M:
                    side = 1 if new.imag > 0 else -1
                    if side == -self._sides[name] and self._through[name]:
                        passages.append(("out" if side > 0 else "in", name))
                    self._sides[name] = side
        return passages


def _beyond(start: complex, end: complex) -> list[complex]:
    """Where a stride leads, or nothing if this is none."""
    stride = end - start
    return [end + UNSEEN_M * stride / abs(stride)] if abs(stride) >= STRIDE_M else []
