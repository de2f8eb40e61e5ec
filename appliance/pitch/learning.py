"""Teaches the CART from the feed: where a locked camera puts a marking is line, and beside it is grass."""

from collections import deque
from functools import partial

import numpy as np
from numpy.typing import NDArray

from appliance.frame import Bytes
from appliance.pitch.background import Background
from appliance.pitch.cart import CONTRAST, FIRST_TREE, fit_tree
from appliance.pitch.view import View
from appliance.pixels.interface import Probes, Tree

Examples = tuple[Bytes, NDArray[np.bool_]]
GATHER_FRAMES = 5
FIRST_BATCHES, REFIT_BATCHES = 2, 10
LEAST_CONTRAST = 5
CORE_SHARE = 0.6  # of a line's peak contrast; dimmer pixels at its edge are neither line nor grass
FEWEST_LINE_PIXELS = 60


def examples(features: Bytes, probes: Probes) -> Examples:
    """Labelled by geometry and not by the current tree, which would only learn its own mistakes."""
    contrast, steps = features[..., CONTRAST], np.arange(features.shape[1])
    peaks, places = contrast.max(axis=1, keepdims=True), contrast.argmax(axis=1)[:, None]
    reach = probes.reach_px[:, None]
    painted = (peaks >= LEAST_CONTRAST) & (
        abs(places - probes.half_length) <= reach
    )  # no player is in the way
    line = painted & (abs(steps - places) < reach) & (contrast >= CORE_SHARE * peaks)
    grass = painted & (abs(steps - places) > reach) & (steps % 2 == 0)
    return features[line | grass], line[line | grass]


def fit_batches(batches: list[tuple[Bytes, Probes]]) -> Tree | None:
    features, is_line = (
        np.concatenate(parts) for parts in zip(*(examples(*batch) for batch in batches), strict=True)
    )
    return fit_tree(features, is_line) if is_line.sum() >= FEWEST_LINE_PIXELS else None


class Learner:
    """Keeps `tree` fitted to the last two seconds or so, unless an operator has marked one."""

    def __init__(self, wait: bool) -> None:
        self.marked: Tree | None = None
        self._fitting: Background[Tree | None] = Background(wait)
        self._batches: deque[tuple[Bytes, Probes]] = deque(maxlen=REFIT_BATCHES)
        self.forget()

    @property
    def tree(self) -> Tree:
        return self.marked or self._learned

    def forget(self) -> None:
        """Another camera has other colours."""
        self._learned, self._frames, self._batches_due = FIRST_TREE, 0, FIRST_BATCHES
        self._batches.clear()
        self._fitting.abandon()

    def study(self, view: View, probes: Probes) -> None:
        """Takes a locked picture and the probes that lay across its markings."""
        self._frames += 1
        if self.marked is None and self._frames % GATHER_FRAMES == 0:
            self._batches.append((view.picture.probe_features(probes), probes))
            self._batches_due -= 1
            if self._batches_due <= 0 and self._fitting.idle:
                self._fitting.start(partial(fit_batches, list(self._batches)))
                self._batches_due = REFIT_BATCHES
        self._learned = self._fitting.collect() or self._learned

    def close(self) -> None:
        self._fitting.close()
