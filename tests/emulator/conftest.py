from tests.emulator.fixtures import emulator, gpu, nvcc  # noqa: F401
