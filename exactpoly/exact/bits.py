"""Rows of bits: one to a byte, packed eight to a byte, or as Python integers. Bit 0 is lowest."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from exactpoly.exact.integers import Mask

Bits = NDArray[np.uint8]


def pack(bits: Bits | Mask) -> Bits:
    return np.packbits(bits, axis=1, bitorder="little")


def unpack(packed: Bits, width: int) -> Bits:
    return np.unpackbits(packed, axis=1, count=width, bitorder="little")


def from_integers(values: Sequence[int], bits: int) -> Bits:
    """A row of bytes per integer, padded to whole 64-bit words."""
    size = -(-bits // 64) * 8
    data = b"".join(value.to_bytes(size, "little") for value in values)
    return np.frombuffer(data, dtype=np.uint8).reshape(len(values), size)


def to_integers(packed: Bits) -> list[int]:
    data, size = packed.tobytes(), packed.shape[1]
    return [int.from_bytes(data[k * size : (k + 1) * size], "little") for k in range(len(packed))]


def transpose(packed: Bits) -> Bits:
    """The transpose of a bit matrix, padded with zeros. Each 8 x 8 block is turned in one word."""
    height, width = -(-len(packed) // 8), packed.shape[1]
    padded = np.pad(packed, ((0, -len(packed) % 8), (0, 0)))
    blocks = padded.reshape(height, 8, width).transpose(2, 0, 1).copy().view("<u8")
    for shift, mask in (7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0xF0F0F0F0):
        swapped = (blocks ^ (blocks >> shift)) & mask
        blocks ^= swapped ^ (swapped << shift)
    turned: Bits = blocks.view(np.uint8).transpose(0, 2, 1).reshape(8 * width, height)
    return turned
