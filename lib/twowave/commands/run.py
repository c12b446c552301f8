"""twowave run"""

import json
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from twowave.commands import dispatch
from twowave.errors import Refusal
from twowave.plans import locks
from twowave.results import ownership
from twowave.results.publishing import publish, stale
from twowave.results.result import Result
from twowave.running import jobs
from twowave.running.jobs import Job

EXPLORE = "explore.ipynb"


def main(options: Namespace) -> int:
    given = {name: getattr(options, name) for name in ("seed", "resamples")}
    overrides = {name: value for name, value in given.items() if value is not None}
    if overrides and options.out is None:
        raise Refusal(
            "Another seed or resample count is not the locked run. Give it its own --out."
        )
    chosen = jobs.Options(options.out, options.sensitivity, options.trust, overrides)
    planned = dispatch.planned(options.plans, chosen, options.benchmark)
    if options.check:
        return _check(dispatch.produce(planned), options)
    dispatch.require_room(planned)
    files = dispatch.produce(planned)
    outdated = [path for job in planned for path in ownership.outdated(job.folder, files)]
    publish(files | _notebooks_to_explore(planned))
    for path in outdated:
        path.unlink()
    for job in planned:
        print(f"{job.name}: {_outcome(job, files)} -> {job.folder / 'report.html'}")
    return 0


def _outcome(job: Job, files: Mapping[Path, bytes]) -> str:
    if job.exploratory:
        return "exploratory"
    result = Result.of(json.loads(files[job.folder / "result.json"]), job.name)
    headline = result.headline[0].lower() + result.headline[1:]
    return headline if result.locked_run else f"{headline} (not the locked run)"


def _notebooks_to_explore(planned: Sequence[Job]) -> dict[Path, bytes]:
    """Written once and never again, because from then on each is the user's."""
    paths = [job.folder / EXPLORE for job in planned if job.for_a_paper and not job.exploratory]
    return {path: jobs.template(EXPLORE).read_bytes() for path in paths if not path.exists()}


def _check(files: Mapping[Path, bytes], options: Namespace) -> int:
    problems = [f"{path} {'differs' if path.exists() else 'is missing'}" for path in stale(files)]
    if not options.plans:
        whole = next(path.parent for path in files if path.name == dispatch.INDEX)
        problems += [
            f"{path} is not an output"
            for path in sorted(whole.rglob("*"))
            if path.is_file()
            and path not in files
            and not any(part.startswith(".") for part in path.relative_to(whole).parts)
        ]
    if problems:
        print(
            "twowave: the stored reports are not what the plans give now. Nothing was changed. To "
            f"see how they differ: {locks.command('check', *options.plans)}",
            *(f"  {problem}" for problem in problems),
            sep="\n",
            file=sys.stderr,
        )
        return 1
    print(f"All {len(files)} files are up to date.")
    return 0
