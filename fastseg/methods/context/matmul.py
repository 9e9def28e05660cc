"""The network's matrix product. BLAS would bring threads of its own, and other sums elsewhere."""

from fastseg import simd
from fastseg.arrays import Array
from fastseg.jit import has_avx512, kernel

ROWS, COLUMNS = 4, 64
_LANES = 64 if has_avx512() else 16  # a tile of ROWS by this must fit the registers


@kernel
def multiply(
    left: Array, row_step: int, inner_step: int, right: Array, bias: Array, out: Array, rows: int
) -> None:
    """out[i] = bias + sum over k of left[i * row_step + k * inner_step] * right[k].

    `right` has a multiple of 64 columns. `left` and `out` need room for `rows` rounded up to 4.
    Each row is summed in one order, so it does not depend on the rows beside it.
    """
    inner, width = right.shape
    stride = out.shape[1]
    for column in range(0, width, _LANES):
        for row in range(0, rows, ROWS):
            a = b = c = d = simd.load(bias, column, _LANES)
            for k in range(inner):
                weights = simd.load(right, k * width + column, _LANES)
                at = row * row_step + k * inner_step
                a = simd.fma(weights, simd.element(left, at), a)
                b = simd.fma(weights, simd.element(left, at + row_step), b)
                c = simd.fma(weights, simd.element(left, at + 2 * row_step), c)
                d = simd.fma(weights, simd.element(left, at + 3 * row_step), d)
            simd.store(out, row * stride + column, a)
            simd.store(out, (row + 1) * stride + column, b)
            simd.store(out, (row + 2) * stride + column, c)
            simd.store(out, (row + 3) * stride + column, d)
