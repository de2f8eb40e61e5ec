"""The two inner loops of the cell sums, written in LLVM's portable vectors.

They run on every frame, and left to itself the compiler keeps their sums in memory, in vectors a quarter as
wide. All pointers come from `compiled.row`.
"""

from typing import Any

from llvmlite import ir
from numba import int64, uint32
from numba.core import cgutils

from appliance.pixels.cpu.compiled import intrinsic

STRIP = 64  # byte columns added up at once: a cache line
WINDOW = 32  # 16-bit column sums added across at once
WORD = ir.IntType(32)


def vector(bits: int, lanes: int = STRIP) -> ir.VectorType:
    return ir.VectorType(ir.IntType(bits), lanes)


def place(builder: Any, pointer: Any, index: Any, kind: ir.VectorType) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), kind.as_pointer())


def load(builder: Any, pointer: Any, index: Any, kind: ir.VectorType) -> Any:
    return builder.load(place(builder, pointer, index, kind), align=1)


def call(builder: Any, name: str, result: ir.Type, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments)


def load_row(builder: Any, samples: Any, pitch: Any, x: Any, y: Any, rows: Any) -> Any:
    """Also prefetches from the next band, which hardware cannot foresee. That is harmless past the end."""
    index = builder.add(x, builder.mul(y, pitch))
    ahead = builder.gep(samples, [builder.add(index, builder.mul(rows, pitch))])
    for_reading, into_level_two, as_data = WORD(0), WORD(2), WORD(1)
    call(builder, "prefetch.p0", ir.VoidType(), ahead, for_reading, into_level_two, as_data)
    return load(builder, samples, index, vector(8))


def accumulate(builder: Any, slot: Any, values: Any) -> None:
    total = builder.load(slot)
    builder.store(builder.add(total, builder.zext(values, total.type)), slot)


def paired_squares(builder: Any, values: Any) -> Any:
    """Adding neighbours' squares at once is a single multiply-add instruction."""
    wide = builder.zext(values, vector(32))
    squares = builder.mul(wide, wide)
    halves = (vector(32, STRIP // 2)(list(range(first, STRIP, 2))) for first in (0, 1))
    return builder.add(*(builder.shuffle_vector(squares, squares, half) for half in halves))


def add_lanes(builder: Any, values: Any) -> Any:
    return call(builder, f"vector.reduce.add.v{values.type.count}i32", WORD, values)


@intrinsic
def add_strip(_: Any, results: Any, samples: Any, pitches: Any, mask: Any, x: Any, rows: Any) -> tuple:
    """Adds up STRIP byte columns from `x`. The first three arguments are pairs.

    Writes the first samples' sums and their absolute differences from the second's, and returns the sum of the
    squares of the first's bytes that `mask` keeps.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        results, samples, pitches = (cgutils.unpack_tuple(builder, pair) for pair in arguments[:3])
        mask, x, rows = arguments[3:]
        kinds = vector(16), vector(16), vector(32, STRIP // 2)
        sums, changes, squares = (cgutils.alloca_once_value(builder, kind(None)) for kind in kinds)
        keep = load(builder, mask, x, vector(8))
        with cgutils.for_range(builder, rows) as loop:
            now, before = (load_row(builder, samples[i], pitches[i], x, loop.index, rows) for i in (0, 1))
            high, low = (
                call(builder, f"{end}.v{STRIP}i8", now.type, now, before) for end in ("umax", "umin")
            )
            accumulate(builder, sums, now)
            accumulate(builder, changes, builder.sub(high, low))
            accumulate(builder, squares, paired_squares(builder, builder.and_(now, keep)))
        for slot, result in zip((sums, changes), results, strict=True):
            builder.store(builder.load(slot), place(builder, result, x, vector(16)), align=1)
        return add_lanes(builder, builder.load(squares))

    return uint32(results, samples, pitches, mask, int64, int64), generate


@intrinsic
def masked_sum(_: Any, values: Any, first: Any, mask: Any) -> tuple:
    """The sum of `values[first + i] & mask[i]` over one WINDOW."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (values, first, mask), kind = arguments, vector(16, WINDOW)
        kept = builder.and_(load(builder, values, first, kind), load(builder, mask, first.type(0), kind))
        return add_lanes(builder, builder.zext(kept, vector(32, WINDOW)))

    return uint32(values, int64, mask), generate
