"""One camera, followed through one shot: predict, look for the paint, and correct.

This is an iterated Kalman filter. Optical flow measures each move, so the filter smooths without lagging.
"""

import math

import numpy as np

from appliance.pitch.camera import AIM, LOG_FOCAL, PAN, TILT, Array, to_ground
from appliance.pitch.flow import follow_flow
from appliance.pitch.markings import Pitch
from appliance.pitch.probing import Placement, place_probes, sight_paint
from appliance.pitch.solver import Estimate, fit, spread
from appliance.pitch.view import View
from appliance.pixels.interface import Tree

TOLERANCES = 0.010, 0.006, 0.004, 0.004  # picture widths
ON_PAINT = 0.003
SECOND_LOOK = 0.003  # probe again if the paint was typically this far from the prediction
UNMEASURED_MOVE = np.array([0.01, 0.005, 0.001, 0.01])  # pan and tilt in picture widths, roll, zoom
FLOW_BIAS = 0.03  # of a move, from rolling shutter and smear
# Each new part of the pitch says more about where the camera stands, and errs in its own way. So position
# and distortion loosen as the view travels, by this much for a picture width, and less with each one.
SURVEY_DEVIATIONS = np.array([0.5, 1.0, 0.4])
SURVEY_WIDTHS = 1.0
DISTORTION_DEVIATION = 0.04
LEAST_SUPPORT, FEWEST_INLIERS = 0.3, 12


class Track:
    def __init__(self, view: View, estimate: Estimate, pitch: Pitch, paper: bool = False) -> None:
        self.estimate, self._pitch, self._paper = estimate, pitch, paper
        self._index, self._small = view.index, None if paper else view.small_luma
        self._aim_step = np.zeros(4)
        self._travel_widths = 0.0
        self.flowed = True  # whether this picture was seen to follow from the last
        self.inliers = np.empty((0, 2))  # where paint was found on the markings, in view coordinates
        self.support = 0.0  # the share of the probes that found it
        self.spread = math.inf  # the expected error over the visible pitch, in picture widths
        self.placement: Placement

    @property
    def on_paint(self) -> bool:
        return self.support >= LEAST_SUPPORT and len(self.inliers) >= FEWEST_INLIERS

    def advance(self, view: View, tree: Tree) -> None:
        """Moves to this picture, or settles on it if it is the one on which the track began."""
        before, frames = self.estimate.pose, view.index - self._index
        prior, movement = self._predict(view, frames) if frames else (self.estimate, np.zeros(2))
        pose = prior.pose
        for _ in range(3):
            self.placement = place_probes(view, pose, self._pitch, movement)
            rows = sight_paint(view, self.placement, tree, by_brightness=not self._paper)
            self.estimate, misses = fit(pose, rows, prior, TOLERANCES)
            correction, pose = self.estimate.pose - pose, self.estimate.pose
            if shift_widths(correction, pose) < SECOND_LOOK:
                break
        self.inliers = rows[misses < ON_PAINT, 3:5]
        self.support = len(self.inliers) / max(len(self.placement.ground_m), 1)
        if not self.on_paint:  # what little was found is more likely players than paint
            self.estimate = prior
        ground_m = to_ground(self.estimate.pose, view.raster.grid(8, 6))
        self.spread = spread(self.estimate, ground_m[self._pitch.holds(ground_m)])
        self._index, self._aim_step = view.index, (self.estimate.pose - before)[AIM] / max(frames, 1)

    def _predict(self, view: View, frames: int) -> tuple[Estimate, Array]:
        pose, flow = self.estimate.pose, None
        if self._small:
            flow = follow_flow(self._small[0], *view.small_luma, pose)
            self._small = view.small_luma
        self.flowed = flow is not None
        per_width = np.exp(-pose[LOG_FOCAL] * np.array([1, 1, 0, 0]))
        if flow:
            moved, deviations, movement = flow
            deviations = deviations + FLOW_BIAS * shift_widths(moved - pose, pose) * per_width
        else:  # the paper's prediction: carry on as between the last two pictures
            moved = pose + np.concatenate([self._aim_step * frames, np.zeros(4)])
            deviations, movement = UNMEASURED_MOVE * per_width * frames, np.zeros(2)
        travel = shift_widths(moved - pose, pose)
        self._travel_widths += travel
        survey = SURVEY_DEVIATIONS / (1 + self._travel_widths / SURVEY_WIDTHS)
        slow = np.append(survey, DISTORTION_DEVIATION) * math.sqrt(travel)
        return self.estimate.loosened(moved, np.concatenate([deviations, slow])), movement / frames


def shift_widths(change: Array, pose: Array) -> float:
    """Roughly how far a change of aim moves the picture."""
    return math.hypot(change[PAN], change[TILT]) * math.exp(pose[LOG_FOCAL]) + abs(change[LOG_FOCAL]) / 2
