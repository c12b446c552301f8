"""Running jobs side by side in a scratch folder. Nothing reaches its place from here."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from twowave.errors import Refusal
from twowave.running.jobs import Job
from twowave.running.kernels import Kernel

if TYPE_CHECKING:
    from nbformat import NotebookNode

SIDE_BY_SIDE = 4

# Where JupyterLab is installed, nbformat would spend 0.7 s on this parser for web addresses.
# It is optional, and no notebook needs it.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Done:
    job: Job
    notebook: "NotebookNode"
    files: dict[str, bytes]


@contextmanager
def running(jobs: Sequence[Job]) -> Iterator[Iterator[Done]]:
    """Start the jobs, and yield them as they finish. On leaving, every kernel is gone.

    A kernel starts, and loads its libraries, while the job that it waits for is still running.
    """
    with tempfile.TemporaryDirectory(prefix="twowave-") as scratch:
        batch = _Batch(jobs, Path(scratch))
        try:
            batch.advance()
            yield batch.finished()
        finally:
            batch.stop()


class _Batch:
    def __init__(self, jobs: Sequence[Job], scratch: Path) -> None:
        self.scratch = scratch
        self.waiting = list(jobs)
        self.outs = {job.out: scratch / f"out{number}" for number, job in enumerate(jobs)}
        self.kernels: dict[Job, Kernel] = {}
        self.active: dict[Future[Done], Job] = {}
        self.done: set[Job | None] = {None}
        self.pool = ThreadPoolExecutor(SIDE_BY_SIDE)

    def advance(self) -> None:
        for job in self.waiting[: SIDE_BY_SIDE - len(self.active)]:
            if job not in self.kernels:
                self.kernels[job] = Kernel(self.scratch / f"k{len(self.kernels)}")
        # Loaded only now, so that the first kernels start in the meantime.
        from twowave.running.notebooks import execute

        def run(job: Job) -> Done:
            out = self.outs[job.out]
            try:
                notebook = execute(
                    job.notebook, job.parameters | {"out": str(out)}, self.kernels[job]
                )
            except Refusal as refusal:
                raise Refusal(str(refusal).replace(str(out), str(job.out))) from None
            finally:
                self.kernels[job].kill()
            if not (out / job.name / "result.json").exists():
                raise Refusal(f"{job.notebook} ran, but wrote no result.")
            return Done(job, notebook, {p.name: p.read_bytes() for p in (out / job.name).iterdir()})

        for job in [job for job in self.waiting if job in self.kernels and job.after in self.done]:
            print(f"Running {job.name}", flush=True)
            self.waiting.remove(job)
            self.active[self.pool.submit(run, job)] = job

    def finished(self) -> Iterator[Done]:
        while self.active:
            ready = wait(self.active, return_when=FIRST_COMPLETED).done
            results = [future.result() for future in list(self.active) if future in ready]
            self.done.update(self.active.pop(future) for future in ready)
            self.advance()
            yield from results

    def stop(self) -> None:
        for kernel in self.kernels.values():
            kernel.kill()
        self.pool.shutdown(cancel_futures=True)
        for kernel in self.kernels.values():
            kernel.release()
