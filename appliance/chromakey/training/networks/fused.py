"""The default: finds the subject, then compares it with all that surrounds it and with its own outline."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from appliance.chromakey.training.networks import dino
from appliance.chromakey.training.networks.cues import CUES, cues
from appliance.errors import UserError

WIDTH = 48
SUBCELLS = 2  # along each side of a cell, in the maps
DROPOUT = 0.15


class FusedEncoder(nn.Module):
    """For each cell, its cues and then what it shows: (n, rows, columns, channels)."""

    def __init__(self) -> None:
        super().__init__()
        try:
            self.dino = dino.Dino(load_file(hf_hub_download(dino.REPOSITORY, "model.safetensors")))
        except OSError:
            raise UserError(
                f"Training needs {dino.REPOSITORY} from Hugging Face once. Train on a machine that is online."
            ) from None

    def forward(self, window: Tensor) -> Tensor:
        with torch.autocast(
            "cpu", torch.bfloat16, enabled=not torch.onnx.is_in_onnx_export()
        ):  # twice as fast
            shown = self.dino(window[:, 1])
        return torch.cat([cues(window), shown], dim=1).permute(0, 2, 3, 1)


class FusedHead(nn.Module):
    """Gives a logit for the picture, and two maps of logits: people, and keyed subjects."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(CUES + dino.WIDTH, WIDTH)
        self.neighbours = nn.Conv2d(WIDTH, WIDTH, 3, padding=1)
        self.person, self.keyed = nn.Linear(WIDTH, SUBCELLS**2), nn.Linear(WIDTH, SUBCELLS**2)
        self.compare, self.local = nn.Linear(3 * WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.verdict = nn.Linear(2 * WIDTH, 1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        if self.training:
            features = features * functional.dropout(torch.ones_like(features[:, :1, :1]), DROPOUT)
        cells = self.embed(features).relu()
        cells = cells + self.neighbours(cells.permute(0, 3, 1, 2)).permute(0, 2, 3, 1).relu()
        person = self.person(cells)
        subject = person.detach().sigmoid().mean(3)[:, None]
        outline = functional.max_pool2d(subject, 3, 1, 1) + functional.max_pool2d(-subject, 3, 1, 1)
        sides = [_mean(cells, region) for region in (subject, 1 - subject, outline)]
        contrast = self.compare(torch.cat(sides, dim=1)).relu()
        cells = (self.local(cells) + contrast[:, None, None]).relu()
        logit = self.verdict(torch.cat([contrast, _mean(cells, outline)], dim=1))[:, 0]
        maps = torch.cat([person, self.keyed(cells)], dim=3).permute(0, 3, 1, 2)
        return logit, functional.pixel_shuffle(maps, SUBCELLS)


def _mean(cells: Tensor, region: Tensor) -> Tensor:
    """Tends to zero for a region of a cell or two, which is too little to go by."""
    weights = region.flatten(2)
    return (weights @ cells.flatten(1, 2))[:, 0] / (weights.sum(2) + 2)
