"""Row-by-row work in blocks that fit the cache, spread over cores or a cluster by joblib."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController
lazy import joblib

from twowave.core.arguments import Floats, Indices
from twowave.progress import progress

BLOCK_VALUES = 1 << 16
TASK_BLOCKS = 8
MOST_TASKS = 2000
ROUND = 100  # tasks between two updates of the progress bar

Work = Callable[[Indices], Floats]  # no closure, which multiprocessing could not send


def by_rows(work: Work, rows: int, columns: int, description: str, local: bool = False) -> Floats:
    """`work` on each block of range(rows), joined along the last axis.

    The blocks are the same however many workers share them, and so are the results. `local`
    work, such as a user's model, is neither pickled nor run on two threads at once.
    """
    step = max(BLOCK_VALUES // columns, 1)
    if rows <= step:
        return work(np.arange(rows))
    blocks = np.split(np.arange(rows), range(step, rows, step))
    share = max(TASK_BLOCKS, -(-len(blocks) // MOST_TASKS))
    if local or len(blocks) < 4 * share:  # joblib takes 10 ms to hand back any result
        return _task(work, blocks)

    _, configured = joblib.parallel.get_active_backend()
    task = joblib.delayed(_task)
    tasks = [task(work, blocks[start : start + share]) for start in range(0, len(blocks), share)]
    parts = []
    with one_blas_thread(), joblib.Parallel(configured or -1, prefer="threads") as parallel:
        for start in progress(range(0, len(tasks), ROUND), description):
            parts += parallel(tasks[start : start + ROUND])
    return np.concatenate(parts, axis=-1)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Within this, a matrix product has the same last digits on any number of cores."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _task(work: Work, blocks: list[Indices]) -> Floats:
    # glibc returns freed memory to the system, block after block, until it has seen one larger
    # allocation come and go. The page faults would otherwise cost more than the arithmetic.
    np.empty(30_000_000, np.uint8)
    with one_blas_thread():
        return np.concatenate([work(block) for block in blocks], axis=-1)
