"""Portable vectors for kernels.

A vector is LLVM's generic `<lanes x type>`, which LLVM cuts to the host's registers, so nothing
here needs a particular instruction set. Arithmetic, bit and comparison operators work lane by
lane, and a scalar beside a vector stands for that value in every lane.
"""

from fastseg.simd.functions import exp, log, sigmoid
from fastseg.simd.operations import (
    convert,
    element,
    fill,
    fma,
    from_bits,
    largest,
    leading_zeros,
    list_bits,
    load,
    load_word,
    maximum,
    minimum,
    popcount,
    prefetch,
    smallest,
    store,
    to_bits,
    total,
    trailing_zeros,
    where,
)
from fastseg.simd.vector import Vector

__all__ = [
    "Vector",
    "convert",
    "element",
    "exp",
    "fill",
    "fma",
    "from_bits",
    "largest",
    "leading_zeros",
    "list_bits",
    "load",
    "load_word",
    "log",
    "maximum",
    "minimum",
    "popcount",
    "prefetch",
    "sigmoid",
    "smallest",
    "store",
    "to_bits",
    "total",
    "trailing_zeros",
    "where",
]
