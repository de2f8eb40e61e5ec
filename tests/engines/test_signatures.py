"""Holds the double, and every call that we make on it, to NVIDIA's real bindings."""

import enum
import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from engines.backend import Engines
from tests.engines import tensorrt_double
from tests.engines.networks import SHAPES, X

# What pybind11 accepts for a type, beyond the type itself. The script confirms that a tuple makes a Dims.
CONVERSIONS = {
    "SupportsInt": "int",
    "buffer": "bytes",
    "Buffer": "bytes",
    "Dims": "tuple",
    "None": "NoneType",
}


@cache
def read_bindings(version):
    folder = Path(sys.prefix) / "share/tensorrt-bindings" / version
    if not folder.is_dir():
        reason = f"no TensorRT {version} bindings: run .ci/install-tensorrt-bindings {sys.executable}"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    script = Path(__file__).with_name("read_bindings.py")
    paths = {"LD_LIBRARY_PATH": str(folder), "PYTHONPATH": f"{folder}:{script.parents[2]}"}
    return json.loads(subprocess.check_output([sys.executable, script], env=os.environ | paths))


def is_a(value, kind):
    return not {kind, CONVERSIONS.get(kind)}.isdisjoint(cls.__name__ for cls in type(value).__mro__)


def accepts(bindings, owner, name, arguments, result):
    return any(
        sum(not optional for _, optional in parameters) <= len(arguments) <= len(parameters)
        and all(is_a(argument, kind) for argument, (kind, _) in zip(arguments, parameters, strict=False))
        and is_a(result, returned)
        for parameters, returned in bindings["members"][owner].get(name, ())
    )


def test_every_call_fits_a_real_signature(gpu, model, tmp_path):
    bindings = read_bindings(gpu.version)
    gpu.wrong = {"fp16", "tf32"}  # so that both precisions are built
    Engines("cuda", tmp_path, build_in_background=False).open(model, SHAPES).run({"x": X})
    assert {"clear_flag", "shape", "execute_async_v3"} <= {name for _, name, _, _ in gpu.calls}
    assert [call for call in gpu.calls if not accepts(bindings, *call)] == []


def test_the_check_catches_wrong_calls(gpu):
    bindings = read_bindings(gpu.version)
    assert accepts(bindings, "IExecutionContext", "set_tensor_address", ("x", 256), True)
    for wrong in (
        ("IExecutionContext", "set_tensor_address", (0, 256), True),
        ("IExecutionContext", "set_tensor_address", ("x",), True),
        ("IExecutionContext", "set_tensor_address", ("x", 256), None),
        ("IExecutionContext", "execute_async_v2", ([256], 1), True),
        ("OnnxParser", "parse_from_file", (Path("model.onnx"),), True),
    ):
        assert not accepts(bindings, *wrong)


def test_the_double_has_only_real_names(gpu):
    bindings = read_bindings(gpu.version)
    assert gpu.module.__version__ == bindings["version"]
    for name, value in vars(gpu.module).items():
        assert name in bindings["names"]
        if isinstance(value, enum.EnumMeta):
            assert set(value.__members__) <= set(bindings["members"][name])
    assert hasattr(gpu.module.BuilderFlag, "FP16") == ("FP16" in bindings["members"]["BuilderFlag"])
    assert {kind.name: np.dtype(dtype).name for kind, dtype in tensorrt_double.DTYPES.items()} == bindings[
        "dtypes"
    ]


def test_the_real_bindings_take_our_logger_and_shapes(gpu):
    bindings = read_bindings(gpu.version)
    assert bindings["first_error"] == "ERROR"
    assert bindings["tuple_as_dims"] == [1, 3, 4, 4]
