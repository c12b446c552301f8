"""Every file that a set of jobs produces, in memory and under its final path."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from twowave.running.batch import running
from twowave.running.jobs import Job

Files = dict[Path, bytes]


def produce(
    jobs: Sequence[Job], meanwhile: Callable[[], object] = object, *, quiet: bool = False
) -> Files:
    """`meanwhile` is called once while the first notebooks run."""
    made: dict[Job, dict[str, bytes]] = {}
    pages = {job.folder / "report.html" for job in jobs}
    with running(jobs, quiet=quiet) as finished:
        from twowave.running.pages import Frame, render  # loaded while the notebooks run

        meanwhile()
        for done in finished:
            job = done.job
            frame = Frame(
                title=json.loads(done.files["result.json"])["title"],
                links={**job.links, **{name: name for name in sorted(done.files, reverse=True)}},
                credit=job.credit,
                home=job.home,
                figure_files=job.for_a_paper,
                reachable=lambda address, out=job.out: (
                    (page := out / address) in pages or page.exists()
                ),  # type: ignore[misc]
            )
            made[job] = done.files | render(done.notebook, frame)
    return {job.folder / name: made[job][name] for job in jobs for name in sorted(made[job])}
