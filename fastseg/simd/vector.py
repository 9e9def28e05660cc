"""The vector type and its operators, as numba sees them."""

import operator
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

Vector: TypeAlias = Any  # for annotations: vectors exist only in compiled code


class VectorType(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype} x {lanes})")

    @property
    def is_float(self) -> bool:
        return isinstance(self.dtype, types.Float)

    @property
    def is_signed(self) -> bool:
        return getattr(self.dtype, "signed", False)


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def broadcast(context: Any, builder: Any, value: Any, given: Any, wanted: VectorType) -> Any:
    """Emit `value` as a vector of type `wanted`: a scalar is repeated in every lane."""
    if isinstance(given, VectorType):
        return value
    blank = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    lane = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(blank, lane, ir.IntType(32)(0))
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), wanted.lanes), None)
    return builder.shuffle_vector(first, blank, zeros)


def common_type(*operands: Any) -> VectorType | None:
    """The one vector type among `operands`, or None if there is none or they differ."""
    vectors = {operand for operand in operands if isinstance(operand, VectorType)}
    return vectors.pop() if len(vectors) == 1 else None


def compare(builder: Any, symbol: str, vector: VectorType, left: Any, right: Any) -> Any:
    if vector.is_float:
        return builder.fcmp_ordered(symbol, left, right)
    emit = builder.icmp_signed if vector.is_signed else builder.icmp_unsigned
    return emit(symbol, left, right)


_COMPARISONS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "gt": ">", "ge": ">="}
# Python's operator: LLVM's instruction for unsigned, signed and floating lanes.
_INSTRUCTIONS = {
    "add": ("add", "add", "fadd"),
    "sub": ("sub", "sub", "fsub"),
    "mul": ("mul", "mul", "fmul"),
    "truediv": ("", "", "fdiv"),
    "and_": ("and_", "and_", ""),
    "or_": ("or_", "or_", ""),
    "xor": ("xor", "xor", ""),
    "lshift": ("shl", "shl", ""),
    "rshift": ("lshr", "ashr", ""),
}


def _define_operator(function: Any, name: str) -> None:
    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, operands: Any, keywords: Any) -> Any:
            vector = common_type(*operands)
            if vector is None:
                return None
            result = VectorType(types.boolean, vector.lanes) if name in _COMPARISONS else vector
            return result(*operands)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = common_type(*signature.args)
        assert vector is not None
        left, right = (
            broadcast(context, builder, value, given, vector)
            for value, given in zip(values, signature.args, strict=True)
        )
        if name in _COMPARISONS:
            return compare(builder, _COMPARISONS[name], vector, left, right)
        instruction = _INSTRUCTIONS[name][2 if vector.is_float else vector.is_signed]
        return getattr(builder, instruction)(left, right)

    lower_builtin(function, VectorType, VectorType)(emit)
    lower_builtin(function, VectorType, types.Number)(emit)
    lower_builtin(function, types.Number, VectorType)(emit)


for _name in (*_COMPARISONS, *_INSTRUCTIONS):
    _define_operator(getattr(operator, _name), _name)
for _name in _INSTRUCTIONS:
    _define_operator(getattr(operator, "i" + _name.rstrip("_")), _name)
