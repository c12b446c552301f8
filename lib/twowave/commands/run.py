"""twowave run"""

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from twowave.commands import dispatch
from twowave.errors import Refusal
from twowave.plans import locks
from twowave.results import ownership
from twowave.results.publishing import publish
from twowave.results.result import Result, read_result
from twowave.running import jobs
from twowave.running.jobs import Job, Options


def run(
    plan: str | Path,
    *,
    out: str | Path | None = None,
    sensitivity: bool = False,
    trust: bool = False,
) -> Result:
    """Carry out a locked plan and write its report. A plan's own notebook needs `trust`."""
    options = Options(Path(out) if out else None, sensitivity, trust)
    planned = dispatch.planned([Path(plan)], options)
    _write(planned, options)
    return read_result([job for job in planned if not job.exploratory][-1].folder)


def main(options: Namespace) -> int:
    given = {name: getattr(options, name) for name in ("seed", "resamples")}
    overrides = {name: value for name, value in given.items() if value is not None}
    if overrides and options.out is None:
        raise Refusal(
            "Another seed or resample count is not the locked run. Give it its own --out."
        )
    chosen = Options(options.out, options.sensitivity, options.trust, overrides, dispatch.announce)
    planned = dispatch.planned(options.plans, chosen, options.benchmark)
    if options.check:
        return _check(dispatch.produce(planned, chosen), options.plans, planned[0].out)
    _write(planned, chosen)
    for job in planned:
        result = None if job.exploratory else read_result(job.folder)
        print(f"{job.name}: {_outcome(result)} -> {job.folder / 'report.html'}")
    return 0


def _write(planned: Sequence[Job], options: Options) -> None:
    dispatch.require_room(planned)
    files = dispatch.produce(planned, options)
    outdated = [path for job in planned for path in ownership.outdated(job.folder, files)]
    private = []
    for job in (job for job in planned if not (job.public or job.exploratory)):
        private += [path for name in ownership.AUDITS if (path := job.folder / name) in files]
        if not (explore := job.folder / ownership.EXPLORE).exists():  # from then on, the user's
            files[explore] = jobs.template(explore.name).read_bytes()
    publish(files, private)
    for path in outdated:
        path.unlink()


def _outcome(result: Result | None) -> str:
    if result is None:
        return "exploratory"
    headline = result.headline[0].lower() + result.headline[1:]
    return headline if result.locked_run else f"{headline} (not the locked run)"


def _check(made: dict[Path, bytes], plans: Sequence[Path], out: Path) -> int:
    from twowave.results import comparing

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
