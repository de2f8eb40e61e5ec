"""A pinhole camera on a fixed tripod. Metres from the centre spot: x right, y to the far side, z up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from appliance.capture.demo.canvas import Doubles

NEAREST_M = 10


@dataclass(frozen=True)
class Camera:
    position_m: tuple[float, float, float]
    target_m: tuple[float, float, float]  # what the middle of the picture shows
    focal_px: float
    width: int
    height: int

    @cached_property
    def projection(self) -> Doubles:
        """3x4. Whole coordinates are pixel centres, and the third is the depth in metres."""
        forward = np.subtract(self.target_m, self.position_m)
        forward = forward / np.linalg.norm(forward)
        right = np.array([forward[1], -forward[0], 0]) / np.hypot(forward[0], forward[1])
        rotation = np.array([right, np.cross(forward, right), forward])
        lens = np.diag([self.focal_px, self.focal_px, 1.0])
        lens[:2, 2] = (self.width - 1) / 2, (self.height - 1) / 2
        return lens @ np.column_stack([rotation, -rotation @ self.position_m])

    @property
    def homography(self) -> Doubles:
        return self.projection[:, [0, 1, 3]]

    def faces(self, points_m: Doubles) -> NDArray[np.bool_]:
        """Which points are well in front of the lens. Others cannot be projected."""
        return points_m @ self.projection[2, :3] + self.projection[2, 3] > NEAREST_M

    def project(self, points_m: Doubles) -> tuple[Doubles, Doubles]:
        """Pixels, and the pixels per metre at each."""
        seen = points_m @ self.projection[:, :3].T + self.projection[:, 3]
        return seen[..., :2] / seen[..., 2:], self.focal_px / seen[..., 2]
