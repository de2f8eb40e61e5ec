"""Scores the pitch tracker on stills, negatives, clips and the demo programme."""

import csv
import json
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from rich import print as show
from rich.table import Table

from appliance.evaluation.pitch_demo import demo_figures
from appliance.evaluation.pitch_measures import iou_part, marked_pixels, paint_distance_px
from appliance.evaluation.pitch_runs import cold_lock, pictures, tracked
from appliance.pitch.markings import Pitch
from appliance.pitch.results import PitchUpdate
from appliance.pitch.settings import PitchSettings
from appliance.pixels.interface import Picture, Tree

PITCH = Pitch(PitchSettings().length_m, PitchSettings().width_m)
PARTS = "tuning", "held out"
# The matches on which thresholds were chosen. Every other one is held out.
TUNING = {
    *("manutd-arsenal", "08fd33", "121364", "538438", "744b27", "c01561", "dfl-08fd33", "germany-italy"),
    *("psg-olympique", "napoli-fiorentina", "realmadrid-sevilla"),
}
MAIN_SETS = "soccernet", "dfl", "wc14"
WRONG_IOU, ADRIFT_PX = 0.8, 5.0
MARKED_EVERY_FRAMES = 49
SEARCHED_FRAMES = 0, 250, 25  # of footage with no pitch: start, stop and step


def evaluate(corpus: Path) -> None:
    cv2.setNumThreads(1)
    score_stills(corpus / "pitch" / "stills")
    score_negatives(corpus)
    score_clips(corpus / "pitch")
    table = Table("", "", title="Pitch: the demo programme, with noise and H.264", show_header=False)
    for row in demo_figures().items():
        table.add_row(*row)
    show(table)


def part_of(group: str | None) -> str:
    return PARTS[group not in TUNING]


def median(values: list[float], digits: int) -> str:
    return f"{np.nanmedian(values):.{digits}f}" if values else "-"


def score_stills(folder: Path) -> None:
    truths, peer = (
        json.loads((folder / name).read_text("utf-8")) for name in ("truth.json", "pnlcalib.json")
    )
    scores: dict[tuple[str, str], list[float | None]] = defaultdict(list)
    pairs, costs_s = [], []
    for name, truth in truths.items():
        if "stretch_to" in truth:
            continue
        update, cost_s = cold_lock(next(pictures(folder / name)))
        against = np.array(truth["homography"]), update.width, update.height, Pitch(*truth["pitch"])
        score = iou_part(np.array(update.homography), *against) if update.homography else None
        for set_name in [truth["set"], *[" + ".join(MAIN_SETS)] * (truth["set"] in MAIN_SETS)]:
            scores[part_of(truth.get("group")), set_name].append(score)
        if name in peer:
            pairs.append((score or 0.0, iou_part(np.array(peer[name]["homography"]), *against)))
        costs_s.append(cost_s)
    table = Table("Part", "Set", "Stills", "Locked", "Wrong", "Median IoU-part", title="Pitch: one picture")
    for (part, set_name), values in sorted(scores.items()):
        locks = [score for score in values if score is not None]
        wrong = sum(score < WRONG_IOU for score in locks)
        table.add_row(
            part, set_name, str(len(values)), f"{len(locks) / len(values):.1%}", str(wrong), median(locks, 3)
        )
    show(table)
    ours, theirs = np.median(pairs, axis=0)
    show(f"Median IoU-part on PnLCalib's {len(pairs)} stills, a miss as 0: {ours:.3f}; PnLCalib {theirs:.3f}")
    warm_s = costs_s[1:]  # the first search also loads the machine code
    show(f"Cold lock, one core: median {np.median(warm_s):.2f} s, slowest {max(warm_s):.2f} s")


def score_negatives(corpus: Path) -> None:
    """Each picture gets a search of its own, which is harder than a feed, where searches are spaced out."""
    other = [*corpus.glob("chromakey/*/*"), *corpus.glob("shots/*")]
    other = [path for path in other if path.suffix not in (".csv", ".json") and "soccer" not in path.name]
    table = Table("Footage", "Pictures", "Locked", title="Pitch: no pitch to lock onto")
    for title, paths in (
        ("Negatives (tuning)", [*corpus.glob("pitch/negatives/*")]),
        ("Not soccer (held out)", other),
    ):
        locks = [
            cold_lock(picture)[0].homography is not None
            for path in sorted(paths)
            for picture in islice(pictures(path), *SEARCHED_FRAMES)
        ]
        table.add_row(title, str(len(locks)), str(sum(locks)))
    show(table)


@dataclass
class ClipScores:
    locked: list[bool] = field(default_factory=list)
    distances_px: list[float] = field(default_factory=list)
    costs_1080_ms: list[float] = field(default_factory=list)
    # Of line and of grass: marked pixels, and those classed wrongly.
    marked: np.ndarray = field(default_factory=lambda: np.zeros((2, 2), int))

    def row(self) -> tuple[str, ...]:
        adrift = f"{np.mean(np.array(self.distances_px) > ADRIFT_PX):.1%}" if self.distances_px else "-"
        errors = (
            f"{wrong / max(count, 1):.3%}" for count, wrong in (self.marked.sum(axis=0), self.marked[0])
        )
        cost = f"{np.mean(self.costs_1080_ms):.2f}" if self.costs_1080_ms else "-"
        return f"{np.mean(self.locked):.1%}", median(self.distances_px, 2), adrift, cost, *errors


def score_clips(folder: Path) -> None:
    rows = csv.DictReader((folder / "manifest.csv").read_text("utf-8").splitlines())
    table = Table(
        "Clip", "Locked", "Paint, px", "Adrift", "1080p, ms", "CART error", "Of line", title="Pitch: clips"
    )
    totals = {part: ClipScores() for part in PARTS}
    for row in (row for row in rows if row["kind"] == "clip"):
        path, scores = folder / row["file"], ClipScores()
        main = not (path.stem.startswith(("cuts-", "behind-goal-", "indoor-")) or path.stem.endswith("-224p"))
        score_clip(path, [scores, totals[part_of(row["group"])]] if main else [scores])
        table.add_row(path.stem, *scores.row())
    table.add_section()
    for part, scores in totals.items():
        table.add_row(f"Main camera, {part}", *scores.row())
    show(table)


def score_clip(path: Path, tallies: list[ClipScores]) -> None:
    previous = None
    for picture, update, cost_s in tracked(path):
        held = update.state == "locked" and previous is not None and previous.state == "locked"
        distance_px = (
            [paint_distance_px(picture.frame.yuv[0], np.array(update.homography), PITCH)]
            if update.homography
            else []
        )
        marks_due = held and update.homography and update.index % MARKED_EVERY_FRAMES == 0
        # The previous picture's tree cannot have seen this one.
        marked = (
            classifier_errors(picture, update, previous.tree)
            if marks_due and previous and previous.tree
            else 0
        )
        for scores in tallies:
            scores.locked.append(update.state == "locked")
            scores.distances_px += distance_px
            scores.costs_1080_ms += [1000 * cost_s] * (held and update.height == 1080)
            scores.marked += marked
        previous = update


def classifier_errors(picture: Picture, update: PitchUpdate, tree: Tree) -> np.ndarray:
    yuv = np.asarray(picture.resized(update.width, update.height))
    line, grass = marked_pixels(yuv, np.array(update.homography), PITCH)
    labels = picture.classify(tree, update.reach_px) > 0
    return np.array([(line.sum(), (line & ~labels).sum()), (grass.sum(), (grass & labels).sum())])
