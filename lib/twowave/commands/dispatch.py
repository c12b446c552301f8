"""The one place that tells the study's plans from a user's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from twowave.errors import Refusal
from twowave.plans import locks
from twowave.results import ownership
from twowave.running import jobs
from twowave.running.jobs import Job, Options
from twowave.study import chain, schedule

if TYPE_CHECKING:
    from twowave.analysis.run import Run

INDEX, INDEX_MARK = "index.html", '<body class="index">'


def planned(files: Sequence[Path], options: Options, benchmark: Path | None = None) -> list[Job]:
    """The guarded jobs of those plans. No plans means the whole study."""
    if not files:
        if Path("plan.yaml").is_file() and not chain.is_study(Path("plan.yaml")):
            raise Refusal(
                "With no plan named, this would run the published study. For the plan in this "
                f"folder: {locks.command('run', 'plan.yaml')}"
            )
        files = [chain.plan_path(chain.default_root(), name) for name in chain.CHAIN]
        options = replace(options, sensitivity=True)
    distinct = list({file.resolve(): file for file in files}.values())
    study = list(filter(chain.is_study, distinct))
    if benchmark and not study:
        raise Refusal("--benchmark applies only to the study's plans.")
    own = [job for file in distinct if file not in study for job in jobs.for_plan(file, options)]
    return [*schedule.for_run(study, options, benchmark), *own]


def require_room(planned: Sequence[Job]) -> None:
    jobs.require_own_folders(planned)
    for index in _indexes(planned):
        ownership.require_marked(index, INDEX_MARK)


def announce(job: Job) -> None:
    print(f"Running {job.name}", flush=True)


def produce(planned: Sequence[Job], options: Options) -> dict[Path, bytes]:
    """Every file of those jobs, with the index of the study if they are part of it."""
    from twowave.running import batch

    indexes, index = _indexes(planned), partial(import_module, "twowave.study.index")
    files = batch.produce(planned, options.starting, index if indexes else object)
    return files | {path: index().render(path.parent, files).encode() for path in indexes}


def opened(plan_file: Path, given: Mapping[str, Any]) -> "Run":
    """Any plan, guarded and read."""
    from twowave.study import start

    return start.any_run(plan_file, given)


def _indexes(planned: Sequence[Job]) -> list[Path]:
    return list(dict.fromkeys(job.out / INDEX for job in planned if job.public))
