"""The shipped network, on video that it was not trained on."""

import cv2
import numpy as np
import pytest

from appliance.capture.demo.programme import Programme
from engines.errors import EngineError
from tests.shots.scenes import (
    BLACK,
    HEIGHT,
    WHITE,
    WIDTH,
    found,
    found_in,
    frames_of,
    mixed,
    near,
    shot,
    updates_of,
)


@pytest.mark.parametrize("rate", [10, 25, 60])
def test_the_demo_programme_is_logged_exactly_and_promptly(rate):
    programme = Programme(WIDTH, HEIGHT, rate)
    updates = updates_of(programme)
    for (kind, *frames), truth in zip(found_in(updates), programme.boundaries, strict=True):
        slack = 0 if kind == "cut" else 1  # a dissolve's faint ends depend on the libraries' rounding
        assert (kind, frames) == (truth.kind, pytest.approx([truth.first, truth.last], abs=slack))
    for index, update in enumerate(updates):
        assert index - update.final_through <= 2 * rate
        for boundary in update.boundaries:
            assert index - boundary.last <= (8 if boundary.kind == "cut" else rate)
    suspects = {index for index, update in enumerate(updates) if update.suspect}
    assert suspects >= {first for kind, first, _ in programme.boundaries if kind == "cut"}
    assert len(suspects & set(programme.dissolve)) >= 0.7 * rate
    allowed = {index for _, first, last in programme.boundaries for index in range(first, last + 3)}
    assert suspects - allowed <= set(range(programme.freeze.stop, programme.freeze.stop + rate // 2))


def test_no_frames_and_one_frame_have_no_boundary():
    assert found([]) == []
    updates = updates_of(frames_of(shot("main")[:1], indexes=[40]))
    assert found_in(updates) == []
    assert [update.final_through for update in updates] == [39, 40]


@pytest.mark.parametrize(("before", "after"), [(1, 30), (2, 30), (30, 1), (30, 2), (1, 1)])
def test_a_cut_in_the_first_or_last_frames(before, after):
    assert found(shot("main")[:before] + shot("studio")[:after]) == [("cut", before, before)]


def test_boundaries_are_named_by_the_sources_indexes():
    pictures = shot("main") + shot("box")
    kept = [number for number in range(100) if number % 7 not in (1, 2)]
    assert found([pictures[n] for n in kept], indexes=[1000 + n for n in kept]) == [("cut", 1052, 1052)]


@pytest.mark.parametrize("bars", [(0, 0), (18, 0), (0, 32), (18, 32), (0, 200)])
@pytest.mark.parametrize("scan", ["progressive", "top_first"])
def test_bars_and_fields_change_nothing(bars, scan):
    pictures = (
        shot("main") + shot("box")[:30] + mixed(shot("box")[30:], shot("studio")[:20]) + shot("studio")[20:]
    )
    boxed = [np.pad(picture, [(bars[0],) * 2, (bars[1],) * 2, (0, 0)]) for picture in pictures]
    assert found(boxed, scan=scan) == [("cut", 50, 50), near("dissolve", 80, 99)]


def test_repeated_frames_are_no_cuts():
    pictures = [picture for picture in (shot("main") + shot("box"))[::2] for _ in range(4)]
    assert found(pictures, rate=50) == [("cut", 100, 100)]


def test_a_wipe():
    edges = np.linspace(0, WIDTH, 22).astype(int)[1:-1]
    pairs = zip(shot("main")[30:], shot("studio"), edges, strict=False)
    wipe = [np.hstack([new[:, :edge], old[:, edge:]]) for old, new, edge in pairs]
    assert found(shot("main")[:30] + wipe + shot("studio")[20:]) == [near("wipe", 30, 49)]


@pytest.mark.parametrize("ground", [BLACK, WHITE], ids=["black", "white"])
@pytest.mark.parametrize("hold", [0, 25])
def test_a_fade_out_and_in_is_one_boundary(ground, hold):
    out, back = mixed(shot("main")[35:], [ground] * 15), mixed([ground] * 15, shot("studio")[:15])
    pictures = shot("main")[:35] + out + [ground] * hold + back + shot("studio")[15:]
    assert found(pictures) == [near("fade", 35, 64 + hold)]


def test_a_fade_and_a_cut_through_black_are_one_boundary():
    out, back = mixed(shot("main")[35:], [BLACK] * 15), mixed([BLACK] * 15, shot("studio")[:15])
    assert found(shot("main")[:35] + out + [BLACK] * 25 + shot("studio")) == [near("fade", 35, 75)]
    assert found(shot("main") + [BLACK] * 25 + back + shot("studio")[15:]) == [("cut", 50, 50)]


def test_fades_at_the_start_and_the_end_count():
    main = shot("main")
    pictures = [BLACK, *mixed([BLACK] * 10, main[:10]), *main[10:40], *mixed(main[40:], [BLACK] * 10), BLACK]
    assert found(pictures) == [near("fade", 1, 10), near("fade", 41, 51)]


@pytest.mark.parametrize("scene", ["main", "studio"])
@pytest.mark.parametrize("length", [1, 2, 3])
def test_a_flash_is_no_boundary(scene, length):
    pictures = list(shot(scene))
    pictures[25 : 25 + length] = [
        cv2.convertScaleAbs(p, alpha=1.6, beta=70) for p in pictures[25 : 25 + length]
    ]
    assert found(pictures) == []


@pytest.mark.parametrize("scene", ["main", "studio"])
@pytest.mark.parametrize("rise", [0, 10])
def test_a_caption_is_no_boundary(scene, rise):
    plain = shot(scene)
    captioned = [picture.copy() for picture in plain]
    for picture in captioned:
        picture[80:102, 10:180] = 90, 20, 20
        cv2.putText(picture, "Half time 1-0", (20, 97), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255))
    assert (
        found(plain[:20] + mixed(plain[20 : 20 + rise], captioned[20 : 20 + rise]) + captioned[20 + rise :])
        == []
    )


def test_a_whip_pan_is_no_boundary():
    places = 2 * WIDTH * (1 - np.cos(np.pi * np.linspace(-1.5, 2.5, 50).clip(0, 1))) / 2
    pictures = []
    for picture, place, speed in zip(shot("box"), places, np.gradient(places), strict=True):
        wide = cv2.blur(cv2.resize(picture, (3 * WIDTH, 3 * HEIGHT)), (1 + int(speed / 2), 1))
        pictures.append(np.ascontiguousarray(wide[HEIGHT // 2 : 3 * HEIGHT // 2, round(place) :][:, :WIDTH]))
    assert found(pictures) == []


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(EngineError, match=r"absent\.onnx"):
        updates_of([], model=tmp_path / "absent.onnx")
