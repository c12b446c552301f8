"""Column sums over bootstrap resamples, with CPython's own indices, at array speed.

One set of resamples serves every column. The sums are exact, so they cannot depend on the
block size, the number of threads or the linear-algebra library.
"""

import os
import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np

from twowave.core.arguments import Floats, Indices, whole
from twowave.core.blocks import one_blas_thread
from twowave.errors import Refusal
from twowave.limits import MAX_RESAMPLES
from twowave.progress import progress

BLOCK_DRAWS = 1 << 17
# The stream is serial and is about 40% of the work, so more threads would only wait.
THREADS = min(os.cpu_count() or 1, 3)


def resampled_sums(values: Floats, seed: int, resamples: int) -> Floats:
    """A row per resample: the sums of the rows that `random.Random(seed).randrange(n)` picks."""
    if not 1 <= whole(resamples, "resamples") <= MAX_RESAMPLES:
        raise Refusal(f"resamples must be from 1 to {MAX_RESAMPLES:,}, not {resamples:,}.")
    n, columns = values.shape

    # Each value becomes two whole numbers, so small that any n of them add without rounding.
    bits = 53 - n.bit_length()
    exponent = np.frexp(np.abs(values).max(axis=0))[1] - bits
    scaled = np.ldexp(values, -exponent)
    high = np.rint(scaled)
    parts = np.hstack([high, np.rint(np.ldexp(scaled - high, bits))])

    sums = _Resampler(parts, whole(seed, "seed"), int(resamples)).run()
    return np.ldexp(sums[:, :columns] + np.ldexp(sums[:, columns:], -bits), exponent)


def resamples_of(n: int, seed: int, resamples: int, at_once: int) -> Iterator[Indices]:
    """The same resamples as indices, a row each, `at_once` rows at a time."""
    stream, drawn = cpython_stream(seed), np.empty(0, np.uint32)
    for start in range(0, resamples, at_once):
        wanted = n * min(at_once, resamples - start)
        while len(drawn) < wanted:
            draws = stream.integers(1 << 32, size=wanted, dtype=np.uint32) >> 32 - n.bit_length()
            drawn = np.append(drawn, draws[draws < n])
        yield drawn[:wanted].reshape(-1, n)  # type: ignore[misc]
        drawn = drawn[wanted:]


def cpython_stream(seed: int) -> np.random.Generator:
    """A NumPy generator whose 32-bit draws are those of `random.Random(seed)`."""
    *key, position = random.Random(seed).getstate()[1]
    twister = np.random.MT19937(0)
    twister.state = {
        "bit_generator": "MT19937",
        "state": {"key": np.array(key, dtype=np.uint32), "pos": position},
    }
    return np.random.Generator(twister)


class _Resampler:
    """Threads take turns to draw a block from the one stream, then count and sum it on their own.

    A block may start and end inside a resample. Exact sums make the order of the pieces irrelevant.
    """

    def __init__(self, values: Floats, seed: int, resamples: int) -> None:
        self.values = values
        self.n = len(values)
        self.stream = cpython_stream(seed)
        self.wanted = self.remaining = self.n * resamples
        self.block = 2 * min(max(BLOCK_DRAWS // 2, 2 * self.n), self.wanted)
        self.row_starts = np.repeat(np.arange(self.block // self.n + 2) * self.n, self.n)
        self.sums = np.zeros((resamples, values.shape[1]))
        self.drawing, self.adding = Lock(), Lock()

    def run(self) -> Floats:
        helpers = min(THREADS - 1, self.wanted // (2 * self.block))
        with (
            one_blas_thread(),
            ThreadPoolExecutor(THREADS) as pool,
            progress(total=self.wanted, desc="Bootstrap") as bar,
        ):
            try:
                helping = [pool.submit(list, self._blocks()) for _ in range(helpers)]
                for done in self._blocks():
                    bar.update(done - bar.n)
                for helper in helping:
                    helper.result()
            finally:
                with self.drawing:  # after Ctrl-C, this is what stops the helpers
                    self.remaining = 0
        return self.sums

    def _blocks(self) -> Iterator[int]:
        """Work until the resamples run out, yielding how many indices had been drawn."""
        n, spare_bits = self.n, 32 - self.n.bit_length()
        # Reused, because the page faults of fresh arrays can cost more than the arithmetic.
        picks, cells = np.empty(self.block, np.uint32), np.empty(self.block, np.intp)
        counts = np.empty(len(self.row_starts))
        while True:
            with self.drawing:
                if not self.remaining:
                    return
                # Two draws at a time is a third quicker, and this is the part that is serial.
                twos = self.stream.integers(1 << 64, size=self.block // 2, dtype=np.uint64)
                draws = twos.astype("<u8", copy=False).view("<u4")
                accepted = draws < (n << spare_bits)
                done = self.wanted - self.remaining
                size = min(int(np.count_nonzero(accepted)), self.remaining)
                self.remaining -= size
            first, start = divmod(done, n)
            rows = -(-(start + size) // n)
            places = accepted.nonzero()[0]
            # Each two lie in memory in reverse, which matters only if they span two resamples.
            ends = np.arange(n - start, len(places), n)
            split = ends[places[ends] == places[ends - 1] | 1]
            places[split], places[split - 1] = places[split - 1], places[split]
            draws.take(places[:size], mode="wrap", out=picks[:size])
            picks[:size] >>= spare_bits
            np.add(self.row_starts[start : start + size], picks[:size], out=cells[:size])
            counts[: rows * n] = 0
            np.add.at(counts, cells[:size], 1.0)
            sums = counts[: rows * n].reshape(rows, n) @ self.values
            with self.adding:
                self.sums[first : first + rows] += sums
            yield done
