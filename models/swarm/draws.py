"""Random numbers for many searches at once, each from a stream of its own."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.core.schema import Floats, Ints

Seed = int | tuple[int, ...]

BITS = 16
LEVELS = 1 << BITS
BLOCK = 16_384


class Draws:
    """Every result has the runs as its first axis, and a run's numbers depend on its seed alone.

    Drawing would cost more than scoring a small network. So a number has 16 bits, four to a generated word, and each
    stream is read ahead in blocks.
    """

    def __init__(self, seeds: Sequence[Seed]) -> None:
        self._streams = [np.random.SFC64(seed) for seed in seeds]
        self._unread = np.empty((len(seeds), 0), np.uint16)

    def bits(self, *shape: int) -> NDArray[np.uint16]:
        """Whole numbers below `LEVELS`."""
        count = math.prod(shape)
        if count > self._unread.shape[1]:
            words = math.ceil(count * math.ceil(BLOCK / count) / 4)
            block = np.empty((len(self._streams), words), np.uint64)
            for row, stream in zip(block, self._streams, strict=True):
                row[:] = stream.random_raw(words)
            self._unread = block.view(np.uint16)
        drawn, self._unread = self._unread[:, :count], self._unread[:, count:]
        return drawn.reshape(len(self._streams), *shape)

    def uniform(self, *shape: int, low: float = 0.0, high: float = 1.0) -> Floats:
        """From `low` up to, but never reaching, `high`."""
        drawn = self.bits(*shape).astype(np.float32)
        drawn *= (high - low) / LEVELS
        if low:
            drawn += low
        return drawn

    def normal(self, *shape: int) -> Floats:
        """Standard normal, by the Box-Muller transform."""
        radius = np.sqrt(-2 * np.log(self.uniform(*shape, low=1, high=0)))
        normal: Floats = radius * np.cos(self.uniform(*shape, high=2 * math.pi))
        return normal

    def below(self, limit: int, *shape: int) -> Ints:
        return to_index(self.bits(*shape), limit)


def to_index(bits: NDArray[np.uint16], limit: int) -> Ints:
    """Turn drawn bits into whole numbers below `limit`."""
    return (bits.astype(np.intp) * limit) >> BITS
