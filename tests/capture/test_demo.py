"""The programme's truth is checked against its pixels."""

from fractions import Fraction

import cv2
import numpy as np
import pytest

from appliance.capture.demo.programme import Programme

SMALL = Programme(160, 90, 5)


def change(index):
    return cv2.absdiff(SMALL.frame(index).planes[0], SMALL.frame(index - 1).planes[0]).mean()


@pytest.mark.parametrize(("width", "height"), [(16, 16), (97, 55), (90, 160), (400, 100)])
@pytest.mark.parametrize("rate", [1, Fraction(60000, 1001)])
def test_any_size_and_rate(width, height, rate):
    programme = Programme(width, height, rate)
    for index in [0, *(boundary.first for boundary in programme.boundaries)]:
        assert tuple(plane.shape for plane in programme.frame(index).planes) == programme.format.plane_shapes


def test_a_frame_is_the_same_in_any_order_and_on_every_loop():
    for index in (120, 3, 97):
        again = Programme(160, 90, 5).frame(index + len(SMALL))
        assert all((a == b).all() for a, b in zip(SMALL.frame(index).planes, again.planes, strict=True))


def test_black_and_freeze_are_the_only_repeated_pictures():
    repeated = {index for index in range(1, len(SMALL)) if change(index) == 0}
    assert repeated == {*SMALL.black[1:], *SMALL.freeze[1:]}
    assert {index for index in range(len(SMALL)) if SMALL.frame(index).planes[0].max() == 16} == set(
        SMALL.black
    )


def test_cuts_are_where_the_truth_says():
    programme = Programme(160, 90)

    def jump(index):
        return cv2.absdiff(*(cv2.blur(programme.frame(index - n).planes[0], (5, 5)) for n in (0, 1))).mean()

    assert [kind for kind, _, _ in programme.boundaries] == ["cut", "cut", "dissolve", "cut", "cut"]
    for kind, first, _ in programme.boundaries:
        assert (jump(first) > 3 * max(jump(first - 1), jump(first + 1))) == (kind == "cut")
    assert jump(programme.freeze.stop) < 3
    assert programme.homography(programme.dissolve[0]) is programme.homography(programme.keyed[0]) is None


@pytest.mark.parametrize(
    ("index", "line"),
    [
        (0, [(0, -15), (0, 30)]),  # halfway
        (0, [(-20, 34), (20, 34)]),  # the far touchline
        (280, [(36, -10), (36, 15)]),  # the penalty area's front
        (280, [(47, -9), (47, 9)]),  # the goal area's
        (200, [(38, 20.16), (51, 20.16)]),
    ],
)
def test_the_paint_lies_where_the_homography_puts_it(index, line):
    programme = Programme()
    points = np.column_stack([np.linspace(*line, 60), np.ones(60)]) @ programme.homography(index).T
    assert (points[:, 2] > 0).all()
    pixels, offsets = points[:, :2] / points[:, 2:], np.linspace(-3, 3, 25)
    run, rise = (pixels[-1] - pixels[0]) / np.linalg.norm(pixels[-1] - pixels[0])
    across = pixels[:, None] + offsets[:, None] * (-rise, run)
    luma = cv2.remap(programme.frame(index).planes[0], across.astype(np.float32), None, cv2.INTER_LINEAR)
    profile = np.median(luma, axis=0)
    ridge = (profile - (profile.max() + profile.min()) / 2).clip(0)
    assert ridge.max() > 10 and abs(ridge @ offsets / ridge.sum()) < 0.15
