"""Which notebooks a command needs, in what order, with what parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from twowave.errors import Refusal
from twowave.plans import guards, locks
from twowave.plans.locks import Lock
from twowave.plans.plan import Plan
from twowave.study import chain


@dataclass(frozen=True, eq=False)
class Job:
    """One notebook to run. Its files end up in `out / name`."""

    name: str
    out: Path
    notebook: Path
    plan_file: Path
    plan: Plan
    parameters: dict[str, Any] = field(default_factory=dict)
    after: "Job | None" = None
    exploratory: bool = False

    @property
    def folder(self) -> Path:
        return self.out / self.name


@dataclass(frozen=True)
class Options:
    out: Path | None = None
    benchmark: Path | None = None
    sensitivity: bool = False
    overrides: dict[str, int] = field(default_factory=dict)  # of seed and resamples


def for_run(plan_files: Sequence[Path], options: Options) -> list[Job]:
    """The guarded jobs of `twowave run`. No plans means the whole study."""
    whole = not plan_files
    files = plan_files or [chain.plan_path(chain.default_root(), name) for name in chain.CHAIN]
    named = {file.resolve() for file in files}
    jobs: dict[Path, Job] = {}

    def add(file: Path) -> Job:
        if file.resolve() not in jobs:
            lock = locks.load(file)
            plan = guards.locked_plan(file, lock)
            needs = chain.CHAIN[plan.name].needs if plan.study else None
            after = add(chain.plan_path(chain.root_of(file), needs)) if needs else None
            if after and after.plan_file.resolve() not in named:
                _guard_stored_audit(after, lock)
            jobs[file.resolve()] = for_plan(file, plan, lock, options, after)
        return jobs[file.resolve()]

    for file in files:
        add(file)
    planned = list(jobs.values())
    if options.benchmark and not any("benchmark" in job.parameters for job in planned):
        raise Refusal("--benchmark applies only to the study's plans.")
    extra = [_sensitivity(job) for job in planned if not job.plan.study or job.name == chain.LAST]
    if options.sensitivity and not extra:
        raise Refusal(f"Of the study's plans, only {chain.LAST} has a sensitivity page.")
    # A page that is already there is made again, so that it never describes an older result.
    planned += [job for job in extra if whole or options.sensitivity or job.folder.exists()]
    _require_own_folders(planned)
    return planned


def for_plan(file: Path, plan: Plan, lock: Lock, options: Options, after: Job | None) -> Job:
    parameters = msgspec.to_builtins(msgspec.structs.asdict(lock)) | options.overrides
    if plan.study is None:
        parameters = {k: v for k, v in parameters.items() if k not in locks.STUDY_ONLY}
        parameters["plan_file"] = str(file.absolute())
        out = options.out or file.parent / "rendered"
        return Job(plan.name, out, template("cohort.ipynb"), file, plan, parameters)

    root, link = chain.root_of(file), chain.CHAIN[plan.name]
    parameters["root"] = str(root)
    if options.benchmark and link.tables:
        chain.benchmark_files(options.benchmark, plan.study.originals)
        parameters["benchmark"] = str(options.benchmark.absolute())
    # The study that came with the package is not the user's to write into.
    elsewhere = root == chain.installed_root() and chain.checkout() != root
    out = options.out or (Path("rendered") if elsewhere else root / "rendered")
    notebook = chain.notebook_path(root, link.notebook)
    return Job(plan.name, out, notebook, file, plan, parameters, after)


def template(notebook: str) -> Path:
    return chain.notebook_path(chain.installed_root(), notebook)


def _sensitivity(job: Job) -> Job:
    root = chain.root_of(job.plan_file) if job.plan.study else chain.installed_root()
    parameters = {
        "plan_file": str(job.plan_file.absolute()),
        **{name: job.parameters[name] for name in ("plan_sha256", "seed", "resamples")},
    }
    notebook = chain.notebook_path(root, "sensitivity.ipynb")
    name = job.plan.sensitivity_name
    return Job(name, job.out, notebook, job.plan_file, job.plan, parameters, job, exploratory=True)


def _guard_stored_audit(predecessor: Job, lock: Lock) -> None:
    """A plan that was not asked for runs again, but not so as to hide an altered audit."""
    if (stored := predecessor.folder / "audit.csv").exists():
        chain.require_audit(stored, lock.predecessor_audit_sha256)


def _require_own_folders(jobs: Sequence[Job]) -> None:
    owners: dict[Path, Job] = {}
    for job in jobs:
        if (owner := owners.setdefault(job.folder.resolve(), job)) is not job:
            raise Refusal(f"{owner.plan_file} and {job.plan_file} would both write {job.folder}.")
        for folder in (job.folder, *job.folder.parents):
            if folder.is_file():
                raise Refusal(f"{folder} is a file, so the report cannot go in it.")
        data = job.plan.data and locks.data_file(job.plan_file, job.plan.data)
        if data and data.resolve() == (job.folder / "audit.csv").resolve():
            raise Refusal(f"The audit would replace the data, {data}. Choose another --out.")
