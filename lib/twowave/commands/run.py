"""twowave run, of a user's plans or the study's."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from twowave.errors import Refusal, refusing_os_errors
from twowave.plans import locks
from twowave.results import ownership
from twowave.results.publishing import publish
from twowave.results.result import Result, read_result
from twowave.running import jobs
from twowave.running.jobs import Job, Options
from twowave.study import chain, schedule
lazy from twowave.results import comparing
lazy from twowave.running import batch

INDEX, INDEX_MARK = "index.html", '<body class="index">'


def run(
    plan: str | Path,
    *,
    out: str | Path | None = None,
    sensitivity: bool = False,
    trust: bool = False,
) -> Result:
    """Carry out a locked plan and write its report. A plan's own notebook needs `trust`."""
    options = Options(Path(out) if out else None, sensitivity, trust)
    with refusing_os_errors():
        planned = jobs_of([Path(plan)], options)
        _write(planned, options)
        return read_result([job for job in planned if not job.exploratory][-1].folder)


def main(options: Namespace) -> int:
    given = {name: getattr(options, name) for name in ("seed", "resamples")}
    overrides = {name: value for name, value in given.items() if value is not None}
    if overrides and options.out is None:
        raise Refusal("Another seed or resample count is not the locked run, so it needs --out.")
    asked = options.out, options.sensitivity, options.trust
    chosen = Options(*asked, overrides, announce, options.benchmark)
    planned = jobs_of(options.plans, chosen)
    if options.check:
        return _check(produce(planned, chosen), options.plans, planned[0].out)
    _write(planned, chosen)
    for job in planned:
        print(_outcome(job))
    return 0


def jobs_of(files: Sequence[Path], options: Options) -> list[Job]:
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
    if options.benchmark and not study:
        raise Refusal("--benchmark applies only to the study's plans.")
    own = [job for file in distinct if file not in study for job in jobs.for_plan(file, options)]
    return [*schedule.for_run(study, options), *own]


def announce(job: Job) -> None:
    print(f"Running {job.name}", flush=True)


def produce(planned: Sequence[Job], options: Options) -> dict[Path, bytes]:
    """Every file of those jobs, with the index of the study if they are part of it."""
    indexes, exhibits = _indexes(planned), partial(import_module, "twowave.study.exhibits")
    files = batch.produce(planned, options.starting, meanwhile=exhibits if indexes else object)
    return files | {path: exhibits().index(path.parent, files).encode() for path in indexes}


def _write(planned: Sequence[Job], options: Options) -> None:
    jobs.require_own_folders(planned)
    for index in _indexes(planned):
        ownership.require_marked(index, INDEX_MARK)
    files = produce(planned, options)
    outdated = [path for job in planned for path in ownership.outdated(job.folder, files)]
    private = []
    for job in (job for job in planned if not (job.public or job.exploratory)):
        private += [path for name in ownership.AUDITS if (path := job.folder / name) in files]
        if not (explore := job.folder / ownership.EXPLORE).exists():  # from then on, the user's
            files[explore] = jobs.template(explore.name).read_bytes()
    publish(files, private)
    for path in outdated:
        path.unlink()


def _outcome(job: Job) -> str:
    page = job.folder / "report.html"
    if job.exploratory:
        return f"{job.name}: exploratory -> {page}"
    result = read_result(job.folder)
    headline = result.headline[0].lower() + result.headline[1:]
    marked = headline if result.locked_run else f"{headline} (not the locked run)"
    return "\n  ".join([f"{job.name}: {marked} -> {page}", *result.caveats, *result.cautions])


def _check(made: dict[Path, bytes], plans: Sequence[Path], out: Path) -> int:
    stale = [found.path for found in comparing.files(made) if not found.current]
    faults = [f"  {path} {'differs' if path.exists() else 'is missing'}" for path in stale]
    if not plans:
        faults += [f"  {found.path} is not an output" for found in comparing.extras([out], made)]
    if not faults:
        print(f"All {len(made)} files are up to date.")
        return 0
    opening = "twowave: the stored reports are not what the plans give now. Nothing was changed."
    advice = f"To see how they differ: {locks.command('check', *plans)}"
    print(f"{opening} {advice}", *faults, sep="\n", file=sys.stderr)
    return 1


def _indexes(planned: Sequence[Job]) -> list[Path]:
    return list(dict.fromkeys(job.out / INDEX for job in planned if job.public))
