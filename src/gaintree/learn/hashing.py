"""Random numbers that depend only on what they are drawn for, never on the order of the work."""

import numpy as np

from gaintree.compiler import inlined

_ODD_CONSTANTS = (np.int64(0x5851F42D4C957F2D), np.int64(0x2545F4914F6CDD1D))
_LOW_HALF = 2**32 - 1


@inlined
def mix(seed: int, number: int) -> int:
    """A 64-bit hash of the pair."""
    bits = (np.int64(seed) + np.int64(number) + 1) * _ODD_CONSTANTS[0]
    bits = (bits ^ ((bits >> 32) & _LOW_HALF)) * _ODD_CONSTANTS[1]
    return int(bits ^ ((bits >> 32) & _LOW_HALF))
