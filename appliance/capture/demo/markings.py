"""The paint and the goals, from the Laws of the Game. Kept apart from the tracker's model, which it tests."""

from functools import cache

import numpy as np

from appliance.capture.demo.camera import Camera
from appliance.capture.demo.canvas import FLAT, Doubles, draw_strokes, yuv

GOAL_LINE_M, TOUCHLINE_M = 52.5, 34.0
CIRCLE_RADIUS_M = 9.15
PENALTY_SPOT_M = GOAL_LINE_M - 11
PAINT_WIDTH_M = 0.12
GLOW_PX = 0.15  # white spreads in a real lens
POST_M, CROSSBAR_M, NET_DEPTH_M = 3.66, 2.44, 2.0
WHITE = yuv((246, 250, 244))


def _line(start: tuple[float, float], end: tuple[float, float]) -> Doubles:
    """In short pieces, since paint looks thinner with distance."""
    return np.linspace(start, end, 2 + int(np.hypot(*np.subtract(end, start))))


def _arc(x: float, y: float, radius_m: float, first_rad: float, last_rad: float) -> Doubles:
    angles = np.linspace(first_rad, last_rad, 2 + int(20 * (last_rad - first_rad)))
    return np.column_stack([x + radius_m * np.cos(angles), y + radius_m * np.sin(angles)])


def _box(depth_m: float, half_width_m: float) -> list[Doubles]:
    front = GOAL_LINE_M - depth_m
    sides = [_line((GOAL_LINE_M, y), (front, y)) for y in (-half_width_m, half_width_m)]
    return [*sides, _line((front, -half_width_m), (front, half_width_m))]


@cache
def paint() -> Doubles:
    """(n, 2, 3): the two ends of each piece of line."""
    beyond_box_rad = np.arccos(5.5 / CIRCLE_RADIUS_M)
    right_half = [
        *_box(GOAL_LINE_M, TOUCHLINE_M)[:2],
        *_box(16.5, 20.16),
        *_box(5.5, 9.16),
        _line((GOAL_LINE_M, -TOUCHLINE_M), (GOAL_LINE_M, TOUCHLINE_M)),
        _line((0, 0), (0, TOUCHLINE_M)),
        _arc(0, 0, CIRCLE_RADIUS_M, -np.pi / 2, np.pi / 2),
        _arc(PENALTY_SPOT_M, 0, CIRCLE_RADIUS_M, np.pi - beyond_box_rad, np.pi + beyond_box_rad),
        _arc(GOAL_LINE_M, TOUCHLINE_M, 1, np.pi, 1.5 * np.pi),
        _arc(GOAL_LINE_M, -TOUCHLINE_M, 1, 0.5 * np.pi, np.pi),
        *(_arc(x, 0, PAINT_WIDTH_M / 2, 0, 2 * np.pi)[::15] for x in (0, PENALTY_SPOT_M)),
    ]
    pieces = np.concatenate([np.stack([line[:-1], line[1:]], axis=1) for line in right_half])
    return np.pad(np.concatenate([pieces, -pieces]), ((0, 0), (0, 0), (0, 1)))


def draw_paint(canvas: np.ndarray, camera: Camera) -> None:
    pieces = paint()[camera.faces(paint()[:, 0])]
    along = pieces[:, 1] - pieces[:, 0]
    sideways = along[:, [1, 0, 2]] * (-1, 1, 0) / np.linalg.norm(along, axis=1, keepdims=True)
    starts, ends, edges = (
        camera.project(points)[0]
        for points in (pieces[:, 0], pieces[:, 1], pieces[:, 0] + sideways * PAINT_WIDTH_M / 2)
    )
    (run, rise), (out_x, out_y) = (ends - starts).T, (edges - starts).T
    radii_px = np.abs(run * out_y - rise * out_x) / np.hypot(run, rise) + GLOW_PX
    draw_strokes(canvas, starts, ends, radii_px, np.tile(WHITE, (len(pieces), 1)), FLAT)


@cache
def goals() -> Doubles:
    """Rods, one a row: start, end, radius in metres, colour."""
    front, back, top = GOAL_LINE_M, GOAL_LINE_M + NET_DEPTH_M, CROSSBAR_M
    net: list[tuple[float, ...]] = []
    for y in np.linspace(-POST_M, POST_M, 25):
        net += [(front, y, top, back, y, top), (back, y, top, back, y, 0)]
    for z in np.linspace(0, top, 9):
        net += [(back, -POST_M, z, back, POST_M, z), *((front, y, z, back, y, z) for y in (-POST_M, POST_M))]
    for x in np.linspace(front, back, 7):
        net += [(x, -POST_M, top, x, POST_M, top), *((x, y, 0, x, y, top) for y in (-POST_M, POST_M))]
    frame = [
        (front, -POST_M, top, front, POST_M, top),
        *((front, y, 0, front, y, top) for y in (-POST_M, POST_M)),
    ]
    right = np.array([(*rod, 0.005, *WHITE) for rod in net] + [(*rod, 0.06, *WHITE) for rod in frame])
    return np.concatenate([right, right * (-1, 1, 1, -1, 1, 1, 1, 1, 1, 1)])
