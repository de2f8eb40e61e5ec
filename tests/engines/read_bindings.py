"""A script, run beside the real bindings: prints their signatures and what they make of our objects."""

import json
import re

import numpy as np
import tensorrt_bindings as trt

from engines.nvidia import make_logger


def overloads(member):
    """Each as its parameters after self (a type, and whether it has a default) and its result's type."""
    functions = (member.fget, member.fset) if isinstance(member, property) else (member,)
    text = "\n".join(function.__doc__ or "" for function in functions if function)
    found = []
    for parameters, result in re.findall(
        r"^(?:\d+\. )?\w*\((?:self|arg0): [\w.]+(.*)\) -> (\S+)$", text, re.M
    ):
        typed = re.findall(r", \w+: ([\w.]+)( =)?", parameters)
        found.append(
            [[[kind.split(".")[-1], bool(default)] for kind, default in typed], result.split(".")[-1]]
        )
    return found


logger = make_logger(trt)
for severity in (
    trt.ILogger.Severity.WARNING,
    trt.ILogger.Severity.ERROR,
    trt.ILogger.Severity.INTERNAL_ERROR,
):
    trt.ILogger.log(logger, severity, severity.name)  # through C++, as TensorRT calls it
description = trt.PluginTensorDesc()
description.dims = (1, 3, 4, 4)

classes = {name: value for name, value in vars(trt).items() if isinstance(value, type)}
report = {
    "version": trt.__version__,
    "names": dir(trt),
    "members": {
        name: {member: overloads(getattr(cls, member)) for member in vars(cls)}
        for name, cls in classes.items()
    },
    "first_error": logger.first_error,
    "tuple_as_dims": tuple(description.dims),
    "dtypes": {
        name: np.dtype(trt.nptype(getattr(trt.DataType, name))).name for name in ("FLOAT", "UINT8", "INT64")
    },
}
print(json.dumps(report))
