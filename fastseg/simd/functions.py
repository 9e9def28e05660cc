"""Functions built from the operations. libm's own would be called lane by lane."""

import math

import numpy as np

from fastseg.jit import inline
from fastseg.simd.operations import convert, fma, maximum, minimum, reinterpret, where
from fastseg.simd.vector import Vector

_LN2 = math.log(2)
# Adding 1.5 * 2**mantissa_bits rounds a float to a whole number and leaves it in the low bits.
_ROUND64, _ROUND32 = 1.5 * 2**52, 1.5 * 2**23


@inline
def exp(x: Vector) -> Vector:
    """e**x for float64 x <= 0, to a relative 1e-12; exactly 0 under -700, and for NaN."""
    rounded = fma(x, 1 / _LN2, _ROUND64)
    r = fma(rounded - _ROUND64, -_LN2, x)
    r2 = r * r
    r4 = r2 * r2
    # Taylor's series, grouped so that its terms do not wait for each other.
    low = fma(fma(r, 1 / 6, 1 / 2), r2, r + 1.0)
    middle = fma(fma(r, 1 / 5040, 1 / 720), r2, fma(r, 1 / 120, 1 / 24))
    high = fma(r2, 1 / 3628800, fma(r, 1 / 362880, 1 / 40320))
    power = reinterpret((reinterpret(rounded, np.int64) + 1023) << 52, np.float64)
    return where(x > -700.0, fma(fma(high, r4, middle), r4, low) * power, 0.0)


@inline
def log(x: Vector) -> Vector:
    """The natural logarithm of positive, normal float64 x, to 1e-13."""
    bits = reinterpret(x, np.int64)
    exponent = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a mantissa between sqrt(1/2) and sqrt(2)
    mantissa = reinterpret(bits - (exponent << 52), np.float64)
    s = (mantissa - 1.0) / (mantissa + 1.0)  # log(mantissa) = 2 atanh(s)
    s2 = s * s
    s4 = s2 * s2
    low = fma(fma(s2, 2 / 7, 2 / 5), s4, fma(s2, 2 / 3, 2.0))
    high = fma(fma(s2, 2 / 15, 2 / 13), s4, fma(s2, 2 / 11, 2 / 9))
    whole = convert(convert(exponent, np.int32), np.float64)
    return fma(whole, _LN2, fma(high, s4 * s4, low) * s)


@inline
def sigmoid(x: Vector) -> Vector:
    """1 / (1 + e**-x) for float32 x, to 1e-6."""
    x = minimum(maximum(0.0 - x, -30.0), 30.0)
    rounded = fma(x, 1 / _LN2, _ROUND32)
    r = fma(rounded - _ROUND32, -_LN2, x)
    series = fma(fma(fma(fma(fma(r, 1 / 120, 1 / 24), r, 1 / 6), r, 1 / 2), r, 1.0), r, 1.0)
    power = reinterpret((reinterpret(rounded, np.int32) + 127) << 23, np.float32)
    return 1.0 / fma(series, power, 1.0)
