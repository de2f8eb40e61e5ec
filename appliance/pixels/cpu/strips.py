"""The inner loops that run down a strip of columns, written in LLVM's portable vectors.

Left to itself the compiler keeps their sums in memory, in vectors a quarter as wide, and takes twice as long.
All pointers come from `compiled.row`.
"""

from typing import Any

from llvmlite import ir
from numba import int64, types, uint32
from numba.core import cgutils

from appliance.pixels.cpu.compiled import intrinsic

STRIP = 64  # columns taken at once: a cache line of bytes
WINDOW = 32  # 16-bit column sums added across at once
PREFETCH_STRIPS = 3
WORD = ir.IntType(32)


def vector(bits: int, lanes: int) -> ir.VectorType:
    return ir.VectorType(ir.IntType(bits), lanes)


BYTES, PAIRS, FLOATS = vector(8, STRIP), vector(16, STRIP // 2), ir.VectorType(ir.FloatType(), STRIP)
EIGHTS = PAIRS([8] * PAIRS.count)


def load(builder: Any, pointer: Any, index: Any, kind: ir.VectorType) -> Any:
    return builder.load(builder.bitcast(builder.gep(pointer, [index]), kind.as_pointer()), align=1)


def store(builder: Any, pointer: Any, index: Any, values: Any) -> None:
    builder.store(values, builder.bitcast(builder.gep(pointer, [index]), values.type.as_pointer()), align=1)


def call(builder: Any, name: str, result: ir.Type, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments)


def pick(builder: Any, lanes: Any, first: Any, second: Any = None) -> Any:
    """The given lanes of two vectors laid end to end."""
    return builder.shuffle_vector(first, second or first, vector(32, len(lanes))(list(lanes)))


def load_row(builder: Any, samples: Any, pitch: Any, x: Any, y: Any, step: int = 1) -> Any:
    """Also prefetches, since hardware follows fewer rows than a strip has. A prefetch never faults."""
    index = builder.add(builder.mul(x, x.type(step)), builder.mul(y, pitch))
    for_reading, into_level_one, as_data = WORD(0), WORD(3), WORD(1)
    for line in range(PREFETCH_STRIPS * step, (PREFETCH_STRIPS + 1) * step):
        ahead = builder.gep(samples, [builder.add(index, x.type(line * STRIP))])
        call(builder, "prefetch.p0", ir.VoidType(), ahead, for_reading, into_level_one, as_data)
    return builder.trunc(load(builder, samples, index, vector(8 * step, STRIP)), BYTES)  # little-endian


def add_lanes(builder: Any, values: Any) -> Any:
    return call(builder, f"vector.reduce.add.v{values.type.count}i32", WORD, values)


def split(builder: Any, values: Any) -> tuple:
    """The even and the odd bytes as 16-bit lanes, which is cheaper than widening them in order."""
    pairs = builder.bitcast(values, PAIRS)
    return builder.and_(pairs, PAIRS([255] * PAIRS.count)), builder.lshr(pairs, EIGHTS)


def paired_squares(builder: Any, values: Any) -> Any:
    """Squaring and adding neighbours is a single instruction."""
    wide = builder.zext(values, vector(32, PAIRS.count))
    squares = builder.mul(wide, wide)
    return builder.add(*(pick(builder, range(first, PAIRS.count, 2), squares) for first in (0, 1)))


def add_to(builder: Any, slot: Any, term: Any) -> None:
    builder.store(builder.add(builder.load(slot), term), slot)


class ColumnSums:
    """Adds bytes as pairs, and at the end takes the odd ones back out, which leaves the even ones."""

    def __init__(self, builder: Any) -> None:
        self._builder = builder
        self._pairs, self._odd = (cgutils.alloca_once_value(builder, PAIRS(None)) for _ in range(2))

    def add(self, values: Any) -> None:
        add_to(self._builder, self._pairs, self._builder.bitcast(values, PAIRS))
        add_to(self._builder, self._odd, split(self._builder, values)[1])

    def write(self, pointer: Any, x: Any) -> None:
        builder, odd = self._builder, self._builder.load(self._odd)
        even = builder.sub(builder.load(self._pairs), builder.shl(odd, EIGHTS))
        in_order = [lane // 2 + lane % 2 * PAIRS.count for lane in range(STRIP)]
        store(builder, pointer, x, pick(builder, in_order, even, odd))


@intrinsic
def add_strip(_: Any, sums: Any, samples: Any, pitch: Any, mask: Any, x: Any, rows: Any) -> tuple:
    """Writes the sums of STRIP byte columns from `x`. Returns the sum of the squares that `mask` keeps."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, samples, pitch, mask, x, rows = arguments
        columns, keep = ColumnSums(builder), load(builder, mask, x, BYTES)
        squares = cgutils.alloca_once_value(builder, vector(32, STRIP // 4)(None))
        with cgutils.for_range(builder, rows) as loop:
            values = load_row(builder, samples, pitch, x, loop.index)
            columns.add(values)
            for half in split(builder, builder.and_(values, keep)):
                add_to(builder, squares, paired_squares(builder, half))
        columns.write(sums, x)
        return add_lanes(builder, builder.load(squares))

    return uint32(sums, samples, int64, mask, int64, int64), generate


@intrinsic
def compare_strip(_: Any, changes: Any, samples: Any, pitches: Any, x: Any, rows: Any) -> tuple:
    """Writes the sums of a pair of pictures' absolute differences, down STRIP byte columns from `x`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        changes, samples, pitches, x, rows = arguments
        pair = list(zip(*(cgutils.unpack_tuple(builder, each) for each in (samples, pitches)), strict=True))
        columns = ColumnSums(builder)
        with cgutils.for_range(builder, rows) as loop:
            both = [load_row(builder, pointer, pitch, x, loop.index) for pointer, pitch in pair]
            ends = (call(builder, f"{end}.v{STRIP}i8", BYTES, *both) for end in ("umax", "umin"))
            columns.add(builder.sub(*ends))
        columns.write(changes, x)

    return types.void(changes, samples, pitches, int64, int64), generate


@intrinsic
def masked_sum(_: Any, values: Any, first: Any, mask: Any) -> tuple:
    """The sum of `values[first + i] & mask[i]` over one WINDOW."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (values, first, mask), kind = arguments, vector(16, WINDOW)
        kept = builder.and_(load(builder, values, first, kind), load(builder, mask, first.type(0), kind))
        return add_lanes(builder, builder.zext(kept, vector(32, WINDOW)))

    return uint32(values, int64, mask), generate


@intrinsic
def weigh_strip(
    _: Any, line: Any, samples: Any, pitch: Any, step: Any, weights: Any, x: Any, rows: Any
) -> tuple:
    """Writes weighted sums down STRIP columns from `x`. It reads `step - 1` bytes past the last of them."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        line, samples, pitch, step, weights, x, rows = arguments
        total = cgutils.alloca_once_value(builder, FLOATS(None))
        for known in (1, 2, 4):
            matches = builder.icmp_signed("==", step, step.type(known))
            with builder.if_then(matches), cgutils.for_range(builder, rows) as loop:
                values = builder.uitofp(load_row(builder, samples, pitch, x, loop.index, known), FLOATS)
                weight = load(builder, weights, loop.index, ir.VectorType(FLOATS.element, 1))
                terms = pick(builder, [0] * STRIP, weight), values, builder.load(total)
                builder.store(call(builder, f"fmuladd.v{STRIP}f32", FLOATS, *terms), total)
        store(builder, line, x, builder.load(total))

    return types.void(line, samples, int64, int64, weights, int64, int64), generate


@intrinsic
def order_strip(_: Any, low: Any, high: Any, x: Any) -> tuple:
    """Of STRIP pairs of floats from `x`, puts each smaller one in `low` and each larger one in `high`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        low, high, x = arguments
        a, b = load(builder, low, x, FLOATS), load(builder, high, x, FLOATS)
        for target, test in ((low, "<"), (high, ">")):
            store(builder, target, x, builder.select(builder.fcmp_ordered(test, a, b), a, b))

    return types.void(low, high, int64), generate
