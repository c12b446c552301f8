"""Running jobs side by side in a scratch folder. Nothing reaches its place from here."""

import logging
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from twowave.errors import Refusal
from twowave.results.publishing import uninterrupted
from twowave.running.jobs import Job
from twowave.running.kernels import Kernel
lazy from twowave.running.notebooks import execute

SIDE_BY_SIDE = min(os.cpu_count() or 1, 4)
Starting = Callable[[Job], object] | None
Done = tuple[Job, Any, dict[str, bytes]]  # with the executed notebook and the files that it wrote


def produce(
    jobs: Sequence[Job], starting: Starting = None, meanwhile: Callable[[], object] = object
) -> dict[Path, bytes]:
    """Every file of the jobs, under its final path. `meanwhile` is called as the first ones run."""
    made: dict[Job, dict[str, bytes]] = {}
    pages = {job.folder / "report.html" for job in jobs}
    with _Batch(jobs, starting) as batch:
        batch.advance()
        from twowave.running.pages import Page, render  # loaded while the notebooks run

        meanwhile()
        for job, notebook, files in batch.finished():
            made[job] = files | render(notebook, Page(job, files, pages))
    return {job.folder / name: made[job][name] for job in jobs for name in sorted(made[job])}


def run_models(notebook: Path, parameters: Mapping[str, Any], source: str) -> None:
    """Run a plan's own notebook as far as its last `run.use`, and then `source`."""
    with _Batch([], None) as batch:
        kernel = batch.start_kernel(Path(parameters["plan_file"]))
        batch.pool.submit(execute, notebook, parameters, kernel, source).result()


class _Batch(ExitStack):
    """Starting a kernel costs more than most notebooks, so ours take turns in the same ones."""

    def __init__(self, jobs: Sequence[Job], starting: Starting) -> None:
        super().__init__()
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="twowave-")))
        self.waiting, self.starting = list(jobs), starting
        self.outs = {job.out: self.scratch / f"out{number}" for number, job in enumerate(jobs)}
        self.kernels: list[Kernel] = []
        self.idle: list[Kernel] = []
        self.active: dict[Future[Done], Kernel] = {}
        self.done: set[Job | None] = {None}
        self.pool = ThreadPoolExecutor(SIDE_BY_SIDE)
        for logger in map(logging.getLogger, ("papermill", "papermill.translators", "traitlets")):
            self.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)  # every failure is reported once, by us

    def __exit__(self, *_: object) -> None:
        with uninterrupted():  # a closing terminal sends more than one signal
            for kernel in self.kernels:
                kernel.kill()
                self.callback(kernel.release)
            self.pool.shutdown(cancel_futures=True)
            super().__exit__(None, None, None)

    def start_kernel(self, plan_file: Path | None) -> Kernel:
        self.kernels.append(kernel := Kernel(self.scratch / f"k{len(self.kernels)}"))
        kernel.begin(plan_file, quiet=not self.starting)
        return kernel

    def advance(self) -> None:
        ready = [job for job in self.waiting if job.after in self.done]
        kernels = {job: self._kernel(job) for job in ready[: SIDE_BY_SIDE - len(self.active)]}
        for job, kernel in kernels.items():  # they start while `execute` is loaded, in this thread
            if self.starting:
                self.starting(job)
            self.waiting.remove(job)
            self.active[self.pool.submit(self._run, execute, job, kernel)] = kernel

    def finished(self) -> Iterator[Done]:
        while self.active:
            ready = wait(self.active, return_when=FIRST_COMPLETED).done
            failed = any(future.exception() for future in ready)
            # On a failure, wait for the earlier jobs, so as to report the earliest one's.
            results = {each: each.result() for each in self.active if failed or each in ready}
            for future, (job, _, _) in results.items():
                kernel = self.active.pop(future)
                self.done.add(job)
                if not job.home:
                    self.idle.append(kernel)
            self.advance()
            yield from results.values()

    def _kernel(self, job: Job) -> Kernel:
        if job.home:
            return self.start_kernel(job.plan_file)
        return self.idle.pop() if self.idle else self.start_kernel(None)

    def _run(self, execute: Callable[..., Any], job: Job, kernel: Kernel) -> Done:
        out = self.outs[job.out]
        try:
            notebook = execute(job.notebook, job.parameters | {"out": str(out)}, kernel)
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(out), str(job.out))) from None
        if job.home or not self.waiting:
            kernel.kill()  # which frees its memory before the audit is read
        files = {path.name: path.read_bytes() for path in out.glob(f"{job.name}/[!.]*")}
        if "result.json" not in files:
            raise Refusal(f"{job.notebook} ran, but wrote no result: it must call run.finish().")
        return job, notebook, files
