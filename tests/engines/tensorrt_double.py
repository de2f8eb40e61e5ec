"""TensorRT's interface over ONNX Runtime. It records every call, for `test_signatures.py` to check.

Like TensorRT, it reports a failure to the logger and returns None or False.
"""

import enum
import functools
import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnxruntime

VERSIONS = {"10.3": "10.3.0", "10.16": "10.16.1.11", "11.4": "11.4.0.106"}

DataType = enum.Enum("DataType", {"FLOAT": 0, "UINT8": 5, "INT64": 8})
MemoryPoolType = enum.Enum("MemoryPoolType", {"WORKSPACE": 0})
TensorIOMode = enum.Enum("TensorIOMode", {"INPUT": 1, "OUTPUT": 2})
DTYPES = {DataType.FLOAT: np.float32, DataType.UINT8: np.uint8, DataType.INT64: np.int64}


class Dims(tuple):
    pass


class IHostMemory(bytearray):
    pass


class ILogger:
    Severity = enum.IntEnum("Severity", {"INTERNAL_ERROR": 0, "ERROR": 1, "WARNING": 2, "INFO": 3})


def make_tensorrt(version, driver):
    """A module, and the state through which a test watches it and plants faults."""
    # `wrong` holds the precisions whose plans give wrong answers.
    state = SimpleNamespace(calls=[], builds=[], wrong=set(), refuse=set(), crash=False, logger=None)
    flags = enum.Enum("BuilderFlag", ["TF32"] if version.startswith("11") else ["TF32", "FP16"])

    def recorded(function):
        @functools.wraps(function)
        def call(self, *arguments):
            if function.__name__ in state.refuse:
                state.logger.log(ILogger.Severity.INFO, "chatter")
                state.logger.log(ILogger.Severity.ERROR, f"planted fault\nin {function.__name__}")
                return False if function.__annotations__.get("return") is bool else None
            result = function(self, *arguments)
            state.calls.append((type(self).__name__, function.__name__, arguments, result))
            return result

        return call

    def interface(cls):
        for name, member in list(vars(cls).items()):
            if isinstance(member, property):
                setattr(cls, name, property(recorded(member.fget), member.fset and recorded(member.fset)))
            elif callable(member) and (not name.startswith("_") or cls.__name__ in PUBLIC_CONSTRUCTORS):
                setattr(cls, name, recorded(member))
        return cls

    @interface
    class ITensor:
        def __init__(self, name, shape):
            self._name, self._shape = name, [size if isinstance(size, int) else -1 for size in shape]

        @property
        def name(self):
            return self._name

        @property
        def shape(self):
            return Dims(self._shape)

        @shape.setter
        def shape(self, shape):
            self._shape = list(shape)

    @interface
    class INetworkDefinition:
        _model, _inputs = b"", ()

        @property
        def num_inputs(self):
            return len(self._inputs)

        def get_input(self, index):
            return self._inputs[index]

    @interface
    class OnnxParser:
        def __init__(self, network, logger):
            self._network = network

        def parse_from_file(self, model) -> bool:
            self._network._model = Path(model).read_bytes()
            inputs = _session(self._network._model).get_inputs()
            self._network._inputs = [ITensor(tensor.name, tensor.shape) for tensor in inputs]
            return True

    @interface
    class IBuilderConfig:
        def __init__(self):
            self._flags = {flags.TF32}

        def set_memory_pool_limit(self, pool, pool_size):
            pass

        def set_flag(self, flag):
            self._flags.add(flag)

        def clear_flag(self, flag):
            self._flags.discard(flag)

    @interface
    class Builder:
        def __init__(self, logger):
            pass

        def create_network(self, flags):
            return INetworkDefinition()

        def create_builder_config(self):
            return IBuilderConfig()

        def build_serialized_network(self, network, config):
            precision = min((flag.name.lower() for flag in config._flags), default="fp32")
            state.builds.append(precision)
            if state.crash:
                raise SystemExit("the process dies")
            shapes = {tensor._name: tensor._shape for tensor in network._inputs}
            assert all(-1 not in shape for shape in shapes.values()), "open sizes need a profile"
            plan = [module.__version__, network._model.hex(), shapes, precision in state.wrong]
            return IHostMemory(json.dumps(plan).encode())

    @interface
    class Runtime:
        def __init__(self, logger):
            state.logger = logger

        def deserialize_cuda_engine(self, serialized_engine):
            built_by, model, shapes, wrong = json.loads(serialized_engine)
            assert built_by == module.__version__, "a stale plan was loaded"
            return ICudaEngine(_session(bytes.fromhex(model)), shapes, wrong)

    @interface
    class ICudaEngine:
        def __init__(self, session, shapes, wrong):
            self._session, self._wrong = session, wrong
            self._inputs = {
                tensor.name: np.zeros(shapes[tensor.name], DTYPES[DataType[tensor.type[7:-1].upper()]])
                for tensor in session.get_inputs()
            }
            self._tensors = self._infer(self._inputs) | self._inputs  # in no order that callers may rely on

        def _infer(self, inputs):
            names = [tensor.name for tensor in self._session.get_outputs()]
            return dict(zip(names, self._session.run(names, inputs), strict=True))

        @property
        def num_io_tensors(self):
            return len(self._tensors)

        def get_tensor_name(self, index):
            return list(self._tensors)[index]

        def get_tensor_mode(self, name):
            return TensorIOMode.INPUT if name in self._inputs else TensorIOMode.OUTPUT

        def get_tensor_dtype(self, name):
            return next(kind for kind, dtype in DTYPES.items() if dtype == self._tensors[name].dtype)

        def create_execution_context(self):
            return IExecutionContext(self)

    @interface
    class IExecutionContext:
        def __init__(self, engine):
            self._engine, self._addresses = engine, {}

        def set_input_shape(self, name, shape) -> bool:
            return shape == self._engine._inputs[name].shape

        def get_tensor_shape(self, name):
            return Dims(size or -1 for size in self._engine._tensors[name].shape)

        def set_tensor_address(self, name, memory) -> bool:
            self._addresses[name] = memory
            return memory % 256 == 0

        def execute_async_v3(self, stream_handle) -> bool:
            assert stream_handle, "the default stream makes TensorRT synchronise"
            infer = functools.partial(self._infer, dict(self._addresses))
            if hasattr(driver, "streams"):
                driver.streams[stream_handle].queue.append(infer)
            else:  # real pycuda
                driver.Context.synchronize()
                infer()
            return self._addresses.keys() == self._engine._tensors.keys()

        def _infer(self, addresses):
            inputs = {name: np.empty_like(tensor) for name, tensor in self._engine._inputs.items()}
            for name, tensor in inputs.items():
                driver.memcpy_dtoh(tensor, addresses[name])
            for name, tensor in self._engine._infer(inputs).items():
                driver.memcpy_htod(addresses[name], tensor + 1 if self._engine._wrong else tensor)

    module = SimpleNamespace(
        __version__=VERSIONS[version],
        Builder=Builder,
        BuilderFlag=flags,
        ILogger=ILogger,
        MemoryPoolType=MemoryPoolType,
        OnnxParser=OnnxParser,
        Runtime=Runtime,
        TensorIOMode=TensorIOMode,
        nptype=DTYPES.__getitem__,
    )
    return module, state


PUBLIC_CONSTRUCTORS = ("Builder", "OnnxParser", "Runtime")


def _session(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
