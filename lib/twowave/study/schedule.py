"""The study's jobs, in the order that its plans need, and pinning them again after a change."""

import json
from collections.abc import Collection, Sequence
from copy import replace
from pathlib import Path

from twowave.errors import Refusal
from twowave.plans import amendments, code, locks
from twowave.results.result import read_if_there
from twowave.running import jobs
from twowave.running.jobs import Job, Options
from twowave.study import chain
from twowave.study.chain import StudyLock, StudyPlan
lazy from twowave.running import batch

CREDIT = Path(__file__).with_name("credit.html").read_text("utf-8").strip()


def for_run(files: Sequence[Path], options: Options) -> list[Job]:
    """The guarded jobs of those plans, each after the one whose audit it needs."""
    named = {file.resolve() for file in files}
    found: dict[Path, Job] = {}

    def add(file: Path) -> Job:
        if file.resolve() not in found:
            lock = locks.load(file, StudyLock)
            plan = chain.locked_plan(file, lock)
            needs = chain.CHAIN[plan.name].needs
            after = add(chain.plan_path(chain.root_of(file), needs)) if needs else None
            # A plan that was not asked for runs again, but not so as to hide an altered audit.
            audit = after and after.plan_file.resolve() not in named and after.folder / "audit.csv"
            if audit and audit.exists():
                chain.require_audit(audit, lock.predecessor_audit_sha256)
            found[file.resolve()] = _job(file, plan, lock, options, after)
        return found[file.resolve()]

    for file in files:
        add(file)
    planned = list(found.values())
    last = [job for job in planned if job.name == chain.LAST]
    if options.sensitivity and files and not last:
        raise Refusal(f"Of the study's plans, only {chain.LAST} has a sensitivity page.")
    for job in last:
        if options.sensitivity or (job.out / "sensitivity").exists():
            notebook = _notebook(job.plan_file, "sensitivity.ipynb", options)
            planned.append(jobs.sensitivity(job, "sensitivity", notebook, job.after))
    return planned


def relock(
    root: Path, named: Collection[Path], reason: str, options: Options
) -> dict[Path, StudyLock]:
    """Re-pin the whole chain, since its plans guard one another, if all of it reproduces."""
    changed: dict[Path, StudyLock] = {}
    planned: dict[str | None, Job] = {}
    for name, link in chain.CHAIN.items():
        file = chain.plan_path(root, name)
        if not (path := locks.beside(file)).exists():
            raise Refusal(f"{path} is missing. Restore it: it holds what must reproduce.")
        old, plan = locks.load(file, StudyLock), chain.load(file)
        edited = locks.plan_sha256(file) != old.plan_sha256
        if edited and file not in named:
            raise Refusal(f"{file} has changed. Restore it, or name it in this command too.")
        new = _amended(file, plan, old, reason)
        if edited and new.code_sha256 == old.code_sha256:
            # Figures may follow an amended plan, but an amendment never excuses changed code.
            new = replace(new, figures_sha256="")
        if new != old:
            changed[file] = new
        planned[name] = _job(file, plan, new, options, planned.get(link.needs))
    if not changed:
        return {}

    made = batch.produce(list(planned.values()), options.starting)
    for job in (job for job in planned.values() if job.plan_file in changed):
        figures = json.loads(made[job.folder / "result.json"])["hashes"]["figures"]
        changed[job.plan_file] = replace(changed[job.plan_file], figures_sha256=figures)
    return changed


def _amended(file: Path, plan: StudyPlan, old: StudyLock, reason: str) -> StudyLock:
    root = chain.root_of(file)
    new = replace(
        old,
        seed=plan.seed,
        resamples=plan.resamples,
        plan_sha256=locks.plan_sha256(file),
        input_sha256=chain.input_hashes(root, plan),
        history=replace(old.history, settings=amendments.settings(plan)),
        code_sha256=chain.code_hashes(root, plan.name),
    )
    stored = read_if_there(root / "rendered" / plan.name)
    changes = amendments.between(file.name, old, new, reason, stored.decision if stored else [])
    if changes and not reason:
        amendments.refuse_without_reason(file, changes)
    return replace(new, amendments=[*old.amendments, *changes])


def _job(file: Path, plan: StudyPlan, lock: StudyLock, options: Options, after: Job | None) -> Job:
    root, link = chain.root_of(file), chain.CHAIN[plan.name]
    parameters = jobs.parameters(lock, options) | {"root": str(root)}
    if options.benchmark and link.tables:
        chain.benchmark_files(options.benchmark, plan.study.originals)
        parameters["benchmark"] = str(options.benchmark.absolute())
    # The study that came with the package is not the user's to write into.
    elsewhere = root == jobs.installed_root() and chain.checkout() != root
    return Job(
        name=plan.name,
        out=options.out or (Path("rendered") if elsewhere else root / "rendered"),
        notebook=_notebook(file, link.notebook, options),
        plan_file=file,
        lock=lock,
        parameters=parameters,
        after=after,
        links={"← The study": "../index.html"},
        credit=CREDIT,
        public=True,
    )


def _notebook(plan_file: Path, name: str, options: Options) -> Path:
    """Any folder can look like a copy of the study, so other code than ours needs asking."""
    path, ours = chain.notebook_path(chain.root_of(plan_file), name), jobs.template(name)
    if path != ours and code.cells(path) != code.cells(ours):
        jobs.require_trust(path, options.trust)
    return path
