import re

import pytest

from appliance.pixels.cuda.program import KERNEL_FILES, signatures
from tests.emulator.fixtures import require
from tests.emulator.library import output_of

ORIN, HOPPER, THOR = "sm_87", "sm_90", "sm_110"


@pytest.mark.parametrize("file", KERNEL_FILES, ids=lambda file: file.name)
def test_compiles_alone_for_each_gpu_without_spills(nvcc, file, tmp_path):
    known = output_of(nvcc, "--list-gpu-code").split()
    targets = [ORIN, HOPPER, THOR]
    require(set(targets) <= set(known), "nvcc from CUDA 13 or later")
    options = [f"-gencode=arch=compute_{target[3:]},code={target}" for target in targets]
    log = output_of(
        nvcc, "-fatbin", *options, "-Werror=all-warnings", "-Xptxas=-v", file, "-o", tmp_path / "out"
    )
    built = re.findall(r"Compiling entry function '(\w+)' for '(\w+)'", log)
    assert sorted(built) == sorted(
        (name, target) for name in signatures(file.read_text()) for target in targets
    )
    local_bytes = re.findall(r"(\d+) bytes (?:stack frame|spill stores|spill loads)", log)
    assert len(local_bytes) >= 3 * len(built) > 0
    assert set(local_bytes) == {"0"}
