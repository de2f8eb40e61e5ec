"""OpenTimelineIO timelines."""

from collections.abc import Sequence

from opentimelineio import core, schema
from opentimelineio.opentime import RationalTime, TimeRange

from appliance.outputs.exports.layout import Event, by_timebase, timeline
from appliance.outputs.exports.logged import LoggedShot, Part
from appliance.outputs.exports.text import one_line, printable, reel_name


def write(title: str, shots: Sequence[LoggedShot]) -> list[Part]:
    return [_part(title, timeline(group)) for group in by_timebase(shots)] or [_part(title, [])]


def _part(title: str, events: list[Event]) -> Part:
    document = schema.Timeline(one_line(title))
    first = events[0].shot if events else None
    if first:
        rate, position = float(first.timecode_in.rate), events[0].record_in
        document.global_start_time = RationalTime(position, rate)
        items = []
        for event in events:
            if event.record_in > position:
                items.append(schema.Gap(source_range=_range(0, event.record_in - position, rate)))
            items.append(_clip(event.shot, rate))
            position = event.record_in + event.frames
        document.tracks.append(schema.Track(one_line(first.channel), items, kind=schema.TrackKind.Video))
    return Part(core.serialize_json_to_string(document, indent=1).encode(), first)


def _clip(shot: LoggedShot, rate: float) -> schema.Clip:
    start, note = shot.timecode_in, printable(shot.note)
    details = {
        "id": shot.id,
        "opening": shot.opening,
        "labels": {printable(label): count for label, count in shot.labels.items()},
        "starred": shot.starred,
        "note": note,
        "timecode_origin": start.origin,
        "drop_frame": start.drop_frame,
    }
    clip = schema.Clip(
        one_line(shot.name),
        schema.MissingReference(one_line(shot.channel)),
        _range(start.frames, shot.frames, rate),
        {"feedscope": details, "cmx_3600": {"reel": reel_name(shot.channel)}},
    )
    if shot.starred or note:
        colour = schema.MarkerColor.YELLOW if shot.starred else schema.MarkerColor.BLUE
        marked = _range(start.frames, 1, rate)
        clip.markers.append(schema.Marker(one_line(note) or "Starred", marked, colour, comment=note))
    return clip


def _range(start: int, frames: int, rate: float) -> TimeRange:
    return TimeRange(RationalTime(start, rate), RationalTime(frames, rate))
