"""Running jobs side by side in a scratch folder. Nothing reaches its place from here."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from twowave.errors import Refusal
from twowave.results.publishing import uninterrupted
from twowave.running.jobs import Job
from twowave.running.kernels import Kernel

if TYPE_CHECKING:
    from nbformat import NotebookNode

SIDE_BY_SIDE = min(os.cpu_count() or 1, 4)


@dataclass(frozen=True)
class Done:
    job: Job
    notebook: "NotebookNode"
    files: dict[str, bytes]


@contextmanager
def running(jobs: Sequence[Job], *, quiet: bool = False) -> Iterator[Iterator[Done]]:
    """Start the jobs, and yield them as they finish. On leaving, every kernel and file is gone."""
    tidy = ExitStack()
    try:
        scratch = Path(tidy.enter_context(tempfile.TemporaryDirectory(prefix="twowave-")))
        batch = _Batch(jobs, scratch, quiet)
        tidy.callback(batch.stop)
        batch.advance()
        yield batch.finished()
    finally:
        with uninterrupted():  # a closing terminal sends more than one signal
            tidy.close()


class _Batch:
    """Starting a kernel costs more than most notebooks, so ours take turns in the same ones."""

    def __init__(self, jobs: Sequence[Job], scratch: Path, quiet: bool) -> None:
        self.scratch, self.quiet = scratch, quiet
        self.waiting = list(jobs)
        self.outs = {job.out: scratch / f"out{number}" for number, job in enumerate(jobs)}
        self.kernels: list[Kernel] = []
        self.idle: list[Kernel] = []
        self.active: dict[Future[Done], tuple[Job, Kernel]] = {}
        self.done: set[Job | None] = {None}
        self.pool = ThreadPoolExecutor(SIDE_BY_SIDE)

    def advance(self) -> None:
        ready = [job for job in self.waiting if job.after in self.done]
        starting = [(job, self._kernel(job)) for job in ready[: SIDE_BY_SIDE - len(self.active)]]
        # Loaded only now, so that the first kernels start in the meantime.
        from twowave.running.notebooks import execute

        def run(job: Job, kernel: Kernel) -> Done:
            out, folder = self.outs[job.out], self.outs[job.out] / job.name
            try:
                notebook = execute(job.notebook, job.parameters | {"out": str(out)}, kernel)
            except Refusal as refusal:
                raise Refusal(str(refusal).replace(str(out), str(job.out))) from None
            if job.home or not self.waiting:
                kernel.kill()  # which frees its memory before the audit is read
            if not (folder / "result.json").exists():
                raise Refusal(
                    f"{job.notebook} ran, but wrote no result: it must call run.finish()."
                )
            return Done(job, notebook, {path.name: path.read_bytes() for path in folder.iterdir()})

        for job, kernel in starting:
            if not self.quiet:
                print(f"Running {job.name}", flush=True)
            self.waiting.remove(job)
            self.active[self.pool.submit(run, job, kernel)] = job, kernel

    def finished(self) -> Iterator[Done]:
        while self.active:
            ready = wait(self.active, return_when=FIRST_COMPLETED).done
            if any(future.exception() for future in ready):
                for future in self.active:  # the earliest job's failure, not the quickest's
                    future.result()
            results = [future.result() for future in self.active if future in ready]
            for job, kernel in map(self.active.pop, ready):
                self.done.add(job)
                self.idle += [] if job.home else [kernel]
            self.advance()
            yield from results

    def stop(self) -> None:
        for kernel in self.kernels:
            kernel.kill()
        self.pool.shutdown(cancel_futures=True)
        for kernel in self.kernels:
            kernel.release()

    def _kernel(self, job: Job) -> Kernel:
        if self.idle and not job.home:
            return self.idle.pop()
        self.kernels.append(Kernel(self.scratch / f"k{len(self.kernels)}", job.home))
        return self.kernels[-1]
