"""exp, log and power in plain arithmetic, accurate to about 1e-15.

The C library's versions are calls that the compiler cannot see into, so a loop that uses them handles one cell at a
time. These are inlined, and a loop over a grid's cells then fills the processor's vector registers.
"""

import math

import numpy as np

from emberwatch.compiled import kernel

# A formula that only other kernels call. Leaving out its Python wrapper shortens the first run's compilation.
formula = kernel(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, fastmath={"contract"})

_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10  # their sum is ln 2
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the lowest bits
_ROUNDER_BITS = 0x4338000000000000
_ONE_BITS = 0x3FF0000000000000
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD


@formula
def exp(x: float) -> float:
    """Write x as n ln 2 + r, and sum the series of e^r. Past ±708 the result stops changing."""
    x = -708.0 if x < -708.0 else 708.0 if x > 708.0 else x
    shifted = x * (1 / math.log(2.0)) + _ROUNDER
    n = shifted - _ROUNDER
    r = x - n * _LN2_HIGH - n * _LN2_LOW
    r2 = r * r
    r4 = r2 * r2
    low = 1 / 2 + r * (1 / 6) + r2 * (1 / 24 + r * (1 / 120))
    middle = 1 / 720 + r * (1 / 5040) + r2 * (1 / 40320 + r * (1 / 362880))
    high = 1 / 3628800 + r * (1 / 39916800) + r2 * (1 / 479001600)
    two_to_n = np.int64((np.float64(shifted).view(np.int64) << 52) + _ONE_BITS).view(np.float64)
    return (1.0 + r + r2 * (low + r4 * (middle + r4 * high))) * two_to_n


@formula
def log(x: float) -> float:
    """Write x as 2^n m with m near 1, and sum the series of 2 artanh((m - 1) / (m + 1)). Zero gives about -709."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    n = np.int64(exponent + _ROUNDER_BITS).view(np.float64) - _ROUNDER
    m = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (m - 1.0) / (m + 1.0)
    s2 = s * s
    s4 = s2 * s2
    s8 = s4 * s4
    low = 2 / 3 + s2 * (2 / 5) + s4 * (2 / 7 + s2 * (2 / 9))
    high = 2 / 11 + s2 * (2 / 13) + s4 * (2 / 15 + s2 * (2 / 17)) + s8 * (2 / 19)
    value = n * _LN2_HIGH + (2.0 * s + s * s2 * (low + s8 * high) + n * _LN2_LOW)
    return value if x > 0.0 else -709.0 if x == 0.0 else math.nan


@formula
def power(base: float, exponent: float) -> float:
    return exp(exponent * log(base))
