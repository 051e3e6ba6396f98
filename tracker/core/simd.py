"""Short vectors for kernels.

The rows that the fitters work on are 16 to 64 numbers long, too short for automatic vectorising to
pay. LLVM turns these vectors into whatever the processor has: NEON, AVX2 or AVX-512.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_jitable, register_model

_FEATURES = get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
LANES = 16 if "+avx512bw" in _FEATURES else 8
BLOCK = 16  # rows are padded to a multiple of this on every processor
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_LANE = ir.IntType(32)
_SUMS = ir.VectorType(_LANE, LANES)
Intrinsic = tuple[Any, Callable[..., Any]]


@register_jitable
def padded(count: int) -> int:
    return -(-count // BLOCK) * BLOCK


@register_jitable
def aligned(count: int) -> np.ndarray:
    """Room for float32 numbers that starts on a cache line, so that no vector straddles two."""
    memory = np.empty(count + BLOCK, np.float32)
    start = BLOCK - np.int64(memory.ctypes.data) % 64 // 4
    return memory[start : start + count]


class VectorType(types.Type):
    def __init__(self, lanes: Any) -> None:
        super().__init__(name=str(lanes))
        self.lanes = lanes


vector, sums = VectorType(_VECTOR), VectorType(_SUMS)  # of float32, and of int32


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, kind.lanes)


def _address(context: Any, builder: Any, kinds: Any, arguments: Any, lanes: int = LANES) -> Any:
    """Of the vector that starts at a flat position in a contiguous array, which are the first two arguments."""
    array = context.make_array(kinds[0])(context, builder, arguments[0])
    position = context.cast(builder, arguments[1], kinds[1], types.intp)
    if numba.config.BOUNDSCHECK:
        for end in (position, builder.add(position, position.type(lanes - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    number = context.get_data_type(kinds[0].dtype)
    kind = ir.VectorType(number, lanes) if lanes > 1 else number
    return builder.bitcast(builder.gep(array.data, [position]), kind.as_pointer())


def _is_rows(array: Any, *others: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype in (types.float32, *others) and array.layout == "C"


def _reader(array: Any, position: Any, kind: Any, lanes: int) -> Intrinsic | None:
    """Reads float32 numbers, or bytes as such numbers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(
            _address(context, builder, signature.args, arguments, lanes), align=array.dtype.bitwidth // 8
        )
        return value if array.dtype == types.float32 else builder.uitofp(value, context.get_value_type(kind))

    return (kind(array, position), generate) if _is_rows(array, types.uint8) else None


def _widen(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == vector:
        return value
    first = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float32), _LANE(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_LANE, LANES)(None))


@intrinsic
def load(_: Any, array: Any, position: Any) -> Intrinsic | None:
    return _reader(array, position, vector, LANES)


@intrinsic
def store(_: Any, array: Any, position: Any, value: Any) -> Intrinsic | None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature.args, arguments), align=4)

    return (types.void(array, position, vector), generate) if _is_rows(array) else None


@intrinsic
def item(_: Any, array: Any, position: Any) -> Intrinsic | None:
    """The number at a flat position, without numba's test for a negative index."""
    return _reader(array, position, types.float32, 1)


@intrinsic
def zeros(_: Any) -> Intrinsic:
    return vector(), lambda *_: _VECTOR(None)


@intrinsic
def total(_: Any, value: Any) -> Intrinsic:
    """The sum of a vector's lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, lanes = arguments[0], LANES
        while lanes > 1:
            lanes //= 2
            halves = (ir.VectorType(_LANE, lanes)(list(range(first, first + lanes))) for first in (0, lanes))
            value = builder.fadd(*(builder.shuffle_vector(value, value, half) for half in halves))
        return builder.extract_element(value, _LANE(0))

    return types.float32(vector), generate


@intrinsic
def lane_numbers(_: Any) -> Intrinsic:
    """0, 1, 2 and so on."""
    return vector(), lambda *_: _VECTOR([float(lane) for lane in range(LANES)])


@intrinsic
def choose(_: Any, test: Any, chosen: Any, other: Any) -> Intrinsic:
    """`chosen` in the lanes where `test` is 0 or more, and `other` in the rest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        test, chosen, other = (_widen(context, builder, *pair) for pair in zip(signature.args, arguments, strict=True))
        return builder.select(builder.fcmp_ordered(">=", test, _VECTOR(None)), chosen, other)

    return vector(test, chosen, other), generate


@intrinsic
def least(_: Any, first: Any, second: Any) -> Intrinsic:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments), *arguments)

    return vector(vector, vector), generate


@intrinsic
def no_sums(_: Any) -> Intrinsic:
    return sums(), lambda *_: _SUMS(None)


@intrinsic
def add_pairs(_: Any, so_far: Any, weights: Any, at: Any, values: Any, position: Any) -> Intrinsic:
    """Each lane gains the dot product of its own pair of int16 `weights` with one pair of `values`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = builder.load(_address(context, builder, signature.args[1:], arguments[1:], 2 * LANES), align=2)
        pair = builder.load(_address(context, builder, signature.args[3:], arguments[3:], 2), align=2)
        first = builder.insert_element(_SUMS(None), builder.bitcast(pair, _LANE), _LANE(0))
        repeated = builder.bitcast(builder.shuffle_vector(first, first, _SUMS(None)), pairs.type)
        products = builder.mul(*(builder.sext(one, ir.VectorType(_LANE, 2 * LANES)) for one in (pairs, repeated)))
        halves = (builder.shuffle_vector(products, products, _SUMS(list(range(odd, 2 * LANES, 2)))) for odd in (0, 1))
        return builder.add(arguments[0], builder.add(*halves))  # x86 has one instruction for this very pattern

    return sums(sums, weights, at, values, position), generate


@intrinsic
def as_floats(_: Any, value: Any) -> Intrinsic:
    return vector(sums), lambda _, builder, __, arguments: builder.sitofp(arguments[0], _VECTOR)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """Give vectors an operator, with each other and with numbers."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Intrinsic:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = (_widen(context, builder, *pair) for pair in zip(signature.args, arguments, strict=True))
            return getattr(builder, instruction)(*operands, flags=["contract"])

        return vector(left, right), generate

    @overload(operation)
    def _(left: Any, right: Any) -> Callable[..., Any] | None:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if vector in (left, right) else None


for _operation, _instruction in ((operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")):
    _define(_operation, _instruction)
