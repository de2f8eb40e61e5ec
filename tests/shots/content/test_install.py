import hashlib
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

from appliance.cli.install_detector import command
from appliance.errors import UserError
from appliance.shots.content import detr_graph, install
from appliance.shots.content.objects import ObjectDetector
from appliance.shots.content.settings import INSTALLED_DETECTOR
from tests.shots.content.feeds import write_yolo

DEPTH = 16


def miniature_weights():
    """Named as the published ones are, but every layer is DEPTH wide."""
    layers = {"model.input_projection": (DEPTH, DEPTH, 1, 1), "class_labels_classifier": (92, DEPTH)}
    layers |= {f"bbox_predictor.layers.{n}": (size, DEPTH) for n, size in enumerate((DEPTH, DEPTH, 4))}
    layers |= {"model.query_position_embeddings": (100, DEPTH), "model.decoder.layernorm": (DEPTH,)}
    root = detr_graph.BACKBONE
    layers |= {f"{root}.conv1": (DEPTH, 3, 7, 7), f"{root}.bn1": (DEPTH,)}
    for stage, block in product(range(1, 5), range(6)):
        name = f"{root}.layer{stage}.{block}"
        layers |= {
            f"{name}.{part}": (DEPTH, DEPTH, 1, 1) for part in ("conv1", "conv2", "conv3", "downsample.0")
        }
        layers |= {f"{name}.{part}": (DEPTH,) for part in ("bn1", "bn2", "bn3", "downsample.1")}
    for half, number, attention in product(("encoder", "decoder"), range(6), ("self_attn", "encoder_attn")):
        name = f"model.{half}.layers.{number}"
        for part in ("fc1", "fc2", *(f"{attention}.{kind}_proj" for kind in ("q", "k", "v", "out"))):
            layers[f"{name}.{part}"] = DEPTH, DEPTH
        layers |= {f"{name}.{part}_layer_norm": (DEPTH,) for part in ("final", attention)}
    return {
        f"{layer}.{part}": np.full(shape if part == "weight" else shape[0], 0.01, np.float32)
        for layer, shape in layers.items()
        for part in ("weight", "bias", "running_mean", "running_var")
    }


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Stands in for the model hub, and returns the file that it serves."""
    client, safetensors = pytest.importorskip("huggingface_hub"), pytest.importorskip("safetensors.numpy")
    served = tmp_path / "model.safetensors"
    safetensors.save_file(miniature_weights(), served)
    monkeypatch.setattr(install, "WEIGHTS_SHA256", hashlib.sha256(served.read_bytes()).hexdigest())
    monkeypatch.setattr(client, "hf_hub_download", lambda *_, **__: served.resolve(strict=True))
    return served


def test_the_default_detector_is_converted_and_nothing_else_is_left(hub, tmp_path):
    result = CliRunner().invoke(command, ["--data-dir", str(tmp_path / "data")], catch_exceptions=False)
    installed = tmp_path / "data" / INSTALLED_DETECTOR
    assert str(installed) in result.output
    assert list(installed.parent.iterdir()) == [installed]
    assert installed.stat().st_mode & 0o777 == 0o644
    assert ObjectDetector(installed).shapes == {"pixel_values": (1, 3, 360, 640)}


def test_failures_name_the_remedy_and_keep_the_previous_detector(hub, tmp_path, monkeypatch):
    own = write_yolo(tmp_path / "own.onnx")
    installed = install.install(tmp_path, own)
    with pytest.raises(UserError, match=r"model\.safetensors is not a usable ONNX model"):
        install.install(tmp_path, hub)
    with pytest.raises(UserError, match="cannot be written"):
        install.install(own, own)
    hub.write_text("a hotel's login page")
    with pytest.raises(UserError, match="wrong checksum"):
        install.install(tmp_path, None)
    hub.unlink()
    with pytest.raises(UserError, match=r"could not be downloaded.*--from"):
        install.install(tmp_path, None)
    monkeypatch.setattr(install, "EXTRA_MODULES", ["not_installed"])
    with pytest.raises(UserError, match="FEEDSCOPE_EXTRAS=detector"):
        install.install(tmp_path, None)
    assert list(installed.parent.iterdir()) == [installed]
    assert installed.read_bytes() == own.read_bytes()
