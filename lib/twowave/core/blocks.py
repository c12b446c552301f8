"""Row-by-row work in blocks that fit the cache, spread over cores or a cluster by joblib."""

from collections.abc import Callable

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.progress import progress

BLOCK_VALUES = 1 << 16
TASK_VALUES = 1 << 19
MOST_TASKS = 2000


def by_rows(work: Callable[[Indices], Floats], rows: int, columns: int, description: str) -> Floats:
    """`work` on each block of range(rows), joined along the last axis."""
    step = max(BLOCK_VALUES // columns, 1)
    tasks = min(rows * columns // TASK_VALUES, rows, MOST_TASKS)
    if tasks < 2:
        return _task(work, np.arange(rows), step)

    import joblib  # slow to load, and small cohorts never need it

    _, configured = joblib.parallel.get_active_backend()
    parallel = joblib.Parallel(configured or -1, prefer="threads", return_as="generator")
    shares = np.array_split(np.arange(rows), tasks)
    parts = []
    with progress(tasks, description) as bar:
        for part in parallel(joblib.delayed(_task)(work, share, step) for share in shares):
            parts.append(part)
            bar.update()
    return np.concatenate(parts, axis=-1)


def _task(work: Callable[[Indices], Floats], rows: Indices, step: int) -> Floats:
    # glibc returns freed memory to the system, block after block, until it has seen one larger
    # allocation come and go. The page faults would otherwise cost more than the arithmetic.
    np.empty(30_000_000, np.uint8)
    blocks = [work(rows[start : start + step]) for start in range(0, len(rows), step)]
    return np.concatenate(blocks, axis=-1)
