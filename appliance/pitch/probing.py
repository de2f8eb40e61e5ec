"""Looks for the paint across each marking, near where a pose predicts it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from appliance.frame import Bytes
from appliance.pitch.camera import Array, project
from appliance.pitch.markings import LINE_WIDTH_M, Pitch
from appliance.pitch.solver import kernel, sightings
from appliance.pitch.view import View
from appliance.pixels.interface import Probes, Tree

MOST_PROBES = 320
STRAIGHTNESS = 0.0010  # picture widths by which three neighbouring finds may bend and still be one line
SOFTNESS = 0.0012  # picture widths by which a lens and a codec spread a line on each side
SHUTTER = 0.5  # the share of a frame's movement that smears it
PAINT_DEVIATION = 0.0012  # picture widths: mostly the true pitch's departure from a flat, exact one
SHOULDER_PX = 2  # a line's brightness runs this far past the pixels classed as line


@dataclass(frozen=True)
class Placement:
    probes: Probes
    ground_m: Array
    widths_px: Array  # how wide the paint may look


def place_probes(view: View, pose: Array, pitch: Pitch, movement: Array, reach: float) -> Placement:
    """`movement` is how far the picture shifted in a frame, and `reach` how far to look, in picture widths."""
    raster, (points_m, along) = view.raster, pitch.samples
    projected = project(pose, points_m)
    shown = np.flatnonzero(raster.shows(projected, 0.004))
    shown = shown[shown % (len(shown) // MOST_PROBES + 1) == 0]  # the same points as on the last picture
    points_m, steps_m = points_m[shown], along[shown] * LINE_WIDTH_M
    nearby = project(pose, points_m + np.array([steps_m, steps_m[:, ::-1] * (-1, 1)]))
    ahead, aside = np.nan_to_num(nearby - projected[shown], nan=1e-3) * raster.scale
    normals = ahead[:, ::-1] * (-1, 1) / np.hypot(*ahead.T)[:, None]
    widths_px = abs((aside * normals).sum(axis=1)) + SHUTTER * abs(normals @ (movement * raster.scale))
    widths_px += 2 + 2 * SOFTNESS * raster.width
    half_length = max(round(reach * raster.width), 8)
    reach_px = np.minimum(widths_px / 2 + 1.5, half_length).astype(np.int32)
    centres = raster.to_pixels(projected[shown])
    probes = Probes(centres.astype(np.float32), normals.astype(np.float32), reach_px, half_length)
    return Placement(probes, points_m, widths_px)


def sight_paint(view: View, placement: Placement, tree: Tree, paper: bool) -> Array:
    """A sighting for each probe that crosses paint."""
    probes, raster = placement.probes, view.raster
    if not len(probes.centres):
        return sightings(*[np.empty((0, 2))] * 3, PAINT_DEVIATION)
    labels, luma = view.picture.probe_classes(tree, probes)
    offsets = line_centres(labels, luma, probes.centres, probes.directions, placement.widths_px, not paper)
    found = in_line(offsets, max(STRAIGHTNESS * raster.width, 1.0) + paper)
    directions = probes.directions[found]
    normals = directions * raster.scale
    seen = raster.to_view(probes.centres[found] + offsets[found, None] * directions)
    return sightings(
        placement.ground_m[found], seen, normals / np.hypot(*normals.T)[:, None], PAINT_DEVIATION
    )


def in_line(offsets_px: Array, tolerance_px: float) -> NDArray[np.bool_]:
    """Finds that line up with two neighbours, as paint does and legs, crowds and noise do not."""
    steps = np.diff(offsets_px)
    middles = (abs(np.diff(steps)) < tolerance_px) & (abs(steps[1:]) < 2 * tolerance_px)
    kept = np.zeros(len(offsets_px), bool)
    for place in range(3):
        kept[place : place + len(middles)] |= middles
    return kept


def warm_up() -> None:
    """Compiles the loop below, which takes a second on a fresh machine, in the caller's thread."""
    none, no_points = np.zeros((0, 1), np.uint8), np.zeros((0, 2), np.float32)
    line_centres(none, none, no_points, no_points, np.zeros(0), True)


@kernel
def line_centres(
    labels: Bytes,
    luma: Bytes,
    centres: np.ndarray,
    directions: np.ndarray,
    widths_px: Array,
    by_brightness: bool,
) -> Array:
    """How far along each probe its line lies, or NaN. A run wider than paint can look is kit or a board.

    The paper takes the nearest run and the midpoint of its edges. `by_brightness` prefers a bright run to
    a slightly nearer speck, and takes its centroid.
    """
    count, length = labels.shape
    offsets, half = np.empty(count), length // 2
    for n in range(count):
        offsets[n], best, first = math.nan, 0.0, 0
        for i in range(length):
            if labels[n, i]:
                continue
            last = i - 1
            if 0 < first <= last and last - first < 1.5 * widths_px[n]:
                offset, strength = (first + last) / 2 - half, 1.0
                if by_brightness:
                    offset, strength = centroid(
                        luma[n],
                        max(first - SHOULDER_PX, 0),
                        min(last + SHOULDER_PX, length - 1),
                        centres[n],
                        directions[n],
                    )
                merit = strength / (1 + (3 * offset / half) * (3 * offset / half))
                if merit > best:
                    offsets[n], best = offset, merit
            first = i + 1
    return offsets


@kernel
def centroid(
    luma: Bytes, first: int, last: int, centre: np.ndarray, direction: np.ndarray
) -> tuple[float, float]:
    """The offset and the amount of the brightness that stands above both ends of a stretch of probe."""
    floor, mass, moment = float(max(luma[first], luma[last])), 0.0, 0.0
    for i in range(first + 1, last):
        # Each sample is the nearest pixel, so take that pixel's own place along the probe.
        steps = i - len(luma) // 2
        x = math.floor(centre[0] + steps * direction[0] + 0.5) - centre[0]
        y = math.floor(centre[1] + steps * direction[1] + 0.5) - centre[1]
        excess = max(luma[i] - floor, 0.0)
        mass, moment = mass + excess, moment + excess * (x * direction[0] + y * direction[1])
    return moment / mass, mass
