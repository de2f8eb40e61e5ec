from fractions import Fraction

import pytest
from pydantic import ValidationError

from appliance.capture.settings import ClockSettings, SourceSettings
from appliance.capture.urls import redact


@pytest.mark.parametrize(
    ("address", "kind"),
    [
        ("demo", "demo"),
        ("/dev/v4l/by-id/usb-card-video-index0", "card"),
        ("/dev/shm/clip.mp4", "file"),
        ("concat:a.ts|b.ts", "file"),
        ("RTSP://camera.invalid/main", "url"),
        ("srt://:9000", "gstreamer"),
        ("decklink://1", "gstreamer"),
        ("gst:videotestsrc", "gstreamer"),
    ],
)
def test_kinds(address, kind):
    assert SourceSettings.model_validate(address).kind == kind


@pytest.mark.parametrize("rate", [29.97, "29.97", "30000/1001"])
def test_rounded_rates_mean_the_broadcast_one(rate):
    assert SourceSettings(rate=rate).exact_rate == Fraction(30000, 1001)


@pytest.mark.parametrize(
    ("source", "remedy"),
    [
        ("ftp://server.invalid/a.ts", "use a file or"),
        ("decklink://0!filesink", "by its number"),
        ("http://server.invalid/a\r\nHeader:1", "control character"),
        ({"width": 640}, "both width and height"),
        ({"width": 8000, "height": 8000}, "too large"),
        ({"rate": "25/0"}, "write a rate"),
        ({"address": "a.mp4", "rate": 25}, "its own size and rate"),
        ({"format": "uyvy"}, "only a V4L2 card"),
    ],
)
def test_mistakes_name_their_remedy(source, remedy):
    with pytest.raises(ValidationError, match=remedy):
        SourceSettings.model_validate(source)


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../etc/passwd", "Europe"])
def test_unknown_time_zones(zone):
    with pytest.raises(ValidationError, match="Europe/London"):
        ClockSettings(time_zone=zone)


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://admin:SECRET@camera.invalid/main",
        "rtsp://admin:SECRET/#?@SECRET@camera.invalid:554",
        "rtmp://server.invalid/live/SECRET",
        "https://server.invalid/a.m3u8?user=me@SECRET",
        "srt://server.invalid:9000?passphrase=SECRET",
        'gst:rtspsrc location=rtsp://camera.invalid user-pw="a SECRET" ! decodebin',
    ],
)
def test_secrets_are_never_shown(address):
    source = SourceSettings(address=address)
    assert "SECRET" not in source.name + repr(source) + redact(f"cannot open {address}: refused")


def test_the_host_stays_readable():
    assert (
        redact("lost rtsp://a:b@camera.invalid:554/x, again")
        == "lost rtsp://***@camera.invalid:554/***, again"
    )
