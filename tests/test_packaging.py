"""The package works outside the checkout, installed from a git URL by way of a built wheel."""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import cv2
import pytest

from appliance.capture.demo.programme import Programme
from appliance.pixels.colour import to_bgr

CHECKOUT = Path(__file__).parents[1]
PACKAGES = ("appliance", "engines", "web")


def run(*command, **keywords):
    done = subprocess.run(command, capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    for package in PACKAGES:
        shutil.copytree(CHECKOUT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(sources, tmp_path_factory):
    if not shutil.which("git"):
        pytest.skip("needs git")
    git = ["git", "-C", sources, "-c", "user.name=tests", "-c", "user.email=tests@localhost"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "--message", "Sources"]):
        run(*git, *step)
    folder = tmp_path_factory.mktemp("wheel")
    build = ["wheel", "--no-deps", "--no-build-isolation", "--no-index", "--wheel-dir", folder]
    run(sys.executable, "-m", "pip", *build, f"git+{sources.as_uri()}")
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_model_kernel_and_static_file(sources, wheel):
    files = {
        str(p.relative_to(sources)) for name in PACKAGES for p in (sources / name).rglob("*") if p.is_file()
    }
    assert {".onnx", ".cu", ".js", ".css", ".sql"} <= {Path(file).suffix for file in files}
    assert files <= set(zipfile.ZipFile(wheel).namelist())


def test_the_installed_command_analyses_a_picture(wheel, tmp_path):
    """The new environment borrows this one's libraries, but not its link to the checkout."""
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel)
    libraries = next((tmp_path / "venv/lib").glob("python*/site-packages"))
    (libraries / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    (libraries / "scipy.py").write_text("raise ImportError")  # a box lacks it, and numba would use it unasked
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    found = run(python, "-c", "import appliance; print(appliance.__file__)", cwd=tmp_path, env=env)
    assert Path(found).is_relative_to(libraries)
    cv2.imwrite(str(tmp_path / "still.png"), to_bgr(Programme(640, 360).frame(0)))
    run(python.with_name("feedscope"), "analyze", "still.png", cwd=tmp_path, env=env)
    report = json.loads((tmp_path / "still.png.json").read_text())
    assert (len(report["shots"]), len(report["pitch"])) == (1, 1)
