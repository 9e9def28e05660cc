"""Loads, stores, conversions and reductions: each is a few LLVM instructions.

Arrays must be C-contiguous, and an index counts elements from the start whatever the shape.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.extending import intrinsic

from fastseg.simd.vector import VectorType, broadcast, common_type, compare

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_intrinsic: Callable[[Any], Any] = intrinsic(prefer_literal=True)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call an LLVM intrinsic that is overloaded on the type of its first operand."""
    first = values[0].type
    if isinstance(first, ir.VectorType):
        suffix = f"v{first.count}{first.element.intrinsic_name}"
    else:
        suffix = first.intrinsic_name
    shape = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.{suffix}")
    return builder.call(function, values)


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: int, to: Any) -> Any:
    assert signature.args[0].layout == "C"
    array = context.make_array(signature.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    if config.BOUNDSCHECK and lanes:
        for position in (index, builder.add(index, index.type(lanes - 1))):
            cgutils.do_boundscheck(context, builder, position, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index]), to.as_pointer())


def _lane_type(dtype: Any) -> Any:
    """A lane's type, named by a NumPy scalar class or by an array that holds it."""
    return dtype.dtype if isinstance(dtype, types.Array) else dtype.instance_type


@_intrinsic
def load(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`lanes` elements from `index` on. `lanes` is a constant."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = VectorType(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        to = context.get_value_type(vector)
        return builder.load(_address(context, builder, signature, values, to.count, to), align=1)

    return vector(array, index, lanes), emit


@_intrinsic
def element(typing: Any, array: Any, index: Any) -> Any:
    """One element, without the test for a negative index that `array[index]` pays."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        to = context.get_data_type(array.dtype)
        return builder.load(_address(context, builder, signature, values, 1, to))

    return array.dtype(array, index), emit


@_intrinsic
def load_word(typing: Any, data: Any, index: Any) -> Any:
    """Eight bytes from `index` on, as one uint64 whose lowest byte is the first."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, 8, _INT64), align=1)

    return types.uint64(data, index), emit


@_intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    if vector.dtype != array.dtype or not array.mutable:
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        to = values[2].type
        builder.store(values[2], _address(context, builder, signature, values, to.count, to), 1)

    return types.none(array, index, vector), emit


@_intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start fetching the cache line that holds an element."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, 0, ir.IntType(8))
        read, keep_close, data = _INT32(0), _INT32(3), _INT32(1)
        shape = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, read, keep_close, data])

    return types.none(array, index), emit


@_intrinsic
def fill(typing: Any, dtype: Any, lanes: Any, value: Any) -> Any:
    """`value` in each lane. `dtype` is a NumPy scalar class, or an array of that type."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = VectorType(_lane_type(dtype), lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return broadcast(context, builder, values[2], value, vector)

    return vector(dtype, lanes, value), emit


@_intrinsic
def convert(typing: Any, vector: Any, dtype: Any) -> Any:
    """Each lane's value as another type, as a cast in C gives it."""
    wanted = VectorType(_lane_type(dtype), vector.lanes)
    grows = wanted.dtype.bitwidth > getattr(vector.dtype, "bitwidth", 1)
    if vector.is_float and wanted.is_float:
        instruction = "fpext" if grows else "fptrunc"
    elif vector.is_float:
        instruction = "fptosi" if wanted.is_signed else "fptoui"
    elif wanted.is_float:
        instruction = "sitofp" if vector.is_signed else "uitofp"
    else:
        instruction = ("sext" if vector.is_signed else "zext") if grows else "trunc"

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        to = context.get_value_type(wanted)
        return values[0] if to == values[0].type else getattr(builder, instruction)(values[0], to)

    return wanted(vector, dtype), emit


@_intrinsic
def reinterpret(typing: Any, vector: Any, dtype: Any) -> Any:
    """Each lane's bits as another type of the same width."""
    wanted = VectorType(_lane_type(dtype), vector.lanes)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(wanted))

    return wanted(vector, dtype), emit


def _lanewise(operands: tuple[Any, ...], operation: Callable[..., Any]) -> Any:
    """Type and emit `operation(builder, vector_type, *operands)`, with scalars broadcast."""
    vector = common_type(*operands)
    if vector is None:
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, operands, strict=True)
        return operation(builder, vector, *(broadcast(context, builder, *p, vector) for p in pairs))

    return vector(*operands), emit


@_intrinsic
def maximum(typing: Any, left: Any, right: Any) -> Any:
    return _lanewise((left, right), lambda b, v, x, y: b.select(compare(b, ">", v, x, y), x, y))


@_intrinsic
def minimum(typing: Any, left: Any, right: Any) -> Any:
    return _lanewise((left, right), lambda b, v, x, y: b.select(compare(b, "<", v, x, y), x, y))


@_intrinsic
def fma(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, in one instruction where the host has it."""
    return _lanewise((left, right, addend), lambda b, v, *xs: _call(b, "fmuladd", xs[0].type, *xs))


@_intrinsic
def where(typing: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
    vector = common_type(if_true, if_false)
    if vector is None:
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = broadcast(context, builder, values[1], if_true, vector)
        other = broadcast(context, builder, values[2], if_false, vector)
        return builder.select(values[0], chosen, other)

    return vector(mask, if_true, if_false), emit


@_intrinsic
def to_bits(typing: Any, mask: Any) -> Any:
    """A comparison's lanes as the bits of a uint64, the first lane lowest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.lanes)), _INT64)

    return types.uint64(mask), emit


@_intrinsic
def from_bits(typing: Any, bits: Any, lanes: Any) -> Any:
    """The lowest `lanes` bits of an integer, as a mask for `where`."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    mask = VectorType(types.boolean, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        narrow = builder.trunc(values[0], ir.IntType(mask.lanes))
        return builder.bitcast(narrow, context.get_value_type(mask))

    return mask(types.uint64, lanes), emit


def _reduction(vector: VectorType, combine: Callable[..., Any]) -> Any:
    """Fold halves together: a fixed order, so that a sum is the same on every host."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, lanes = values[0], vector.lanes
        while lanes > 1:
            lanes //= 2
            picks = ir.VectorType(_INT32, lanes)
            low = builder.shuffle_vector(value, value, picks(list(range(lanes))))
            high = builder.shuffle_vector(value, value, picks(list(range(lanes, 2 * lanes))))
            value = combine(builder, low, high)
        return builder.extract_element(value, _INT32(0))

    return vector.dtype(vector), emit


@_intrinsic
def total(typing: Any, vector: Any) -> Any:
    return _reduction(vector, lambda b, x, y: b.fadd(x, y) if vector.is_float else b.add(x, y))


@_intrinsic
def largest(typing: Any, vector: Any) -> Any:
    return _reduction(vector, lambda b, x, y: b.select(compare(b, ">", vector, x, y), x, y))


@_intrinsic
def smallest(typing: Any, vector: Any) -> Any:
    return _reduction(vector, lambda b, x, y: b.select(compare(b, "<", vector, x, y), x, y))


@_intrinsic
def trailing_zeros(typing: Any, bits: Any) -> Any:
    """Position of the lowest set bit of a uint64; 64 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.uint64), emit


@_intrinsic
def leading_zeros(typing: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctlz(values[0], cgutils.false_bit)

    return types.int64(types.uint64), emit


@_intrinsic
def list_bits(typing: Any, bits: Any, origin: Any, out: Any, count: Any, usual: Any) -> Any:
    """Append `origin` plus the position of each set bit to `out[:count]`; return the new count.

    It writes `usual` places at a time whether or not there are so many bits, since a branch on
    each would be hard to predict. `usual` is a constant, and `out` needs that much to spare.
    """
    if not isinstance(usual, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, place = (cgutils.alloca_once_value(builder, values[i]) for i in (0, 3))
        again, done = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(again)
        builder.position_at_end(again)
        rest, first, lane = (
            builder.load(left),
            builder.load(place),
            context.get_data_type(out.dtype),
        )
        at = types.none(out, types.int64)
        address = _address(context, builder, at, [values[2], first], usual.literal_value, lane)
        for i in range(usual.literal_value):
            position = builder.add(values[1], builder.cttz(rest, cgutils.false_bit))
            builder.store(builder.trunc(position, lane), builder.gep(address, [_INT64(i)]))
            rest = builder.and_(rest, builder.sub(rest, _INT64(1)))
        builder.store(rest, left)
        builder.store(builder.add(first, _INT64(usual.literal_value)), place)
        builder.cbranch(cgutils.is_not_null(builder, rest), again, done)
        builder.position_at_end(done)
        return builder.add(values[3], builder.ctpop(values[0]))

    return types.int64(types.uint64, types.int64, out, types.int64, usual), emit


@_intrinsic
def popcount(typing: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.uint64), emit
