"""One notebook to run, and the jobs of a user's plan."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from twowave.errors import Refusal
from twowave.plans import guards, locks
from twowave.results import ownership
from twowave.results.result import read_if_there

PACKAGE = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Options:
    out: Path | None = None
    sensitivity: bool = False
    trust: bool = False  # whether a notebook that did not come with twowave may run
    overrides: dict[str, int] = field(default_factory=dict)  # of seed and resamples
    starting: Callable[[Job], object] | None = None  # with none, no progress is shown either
    benchmark: Path | None = None  # for the study, the text to recount


@dataclass(frozen=True, eq=False, kw_only=True)
class Job:
    """Its files end up in `out / name`."""

    name: str
    out: Path
    notebook: Path
    plan_file: Path
    lock: locks.Lock
    parameters: dict[str, Any]
    inputs: Sequence[Path] = ()
    after: Job | None = None
    home: Path | None = None  # for a user's own notebook, the folder that it runs in
    exploratory: bool = False
    links: Mapping[str, str] = field(default_factory=dict)  # to other pages, by label
    credit: str = ""  # HTML for the foot of the page
    public: bool = False  # the study's: its audit may be shared, and its figures stay in the page

    @property
    def folder(self) -> Path:
        return self.out / self.name

    @property
    def locked(self) -> bool:
        return all(self.parameters[key] == getattr(self.lock, key) for key in ("seed", "resamples"))


def installed_root() -> Path:
    """What holds this package's notebooks/: a wheel, or the checkout of an editable install."""
    bundled = PACKAGE / "bundled"
    return bundled if bundled.is_dir() else PACKAGE.parents[1]


def template(notebook: str) -> Path:
    return installed_root() / "notebooks" / notebook


def for_plan(file: Path, options: Options) -> list[Job]:
    """The guarded jobs of a user's plan: its report and, if wanted, its sensitivity page."""
    lock = locks.load(file, locks.Lock)
    plan = guards.locked_plan(file, lock)
    own = file.with_name(plan.notebook) if plan.notebook else None
    if own:
        require_trust(own, options.trust)
    out = options.out or file.parent / "rendered"
    earlier = _verdicts(out / plan.name, lock)
    report = Job(
        name=plan.name,
        out=out,
        notebook=own or template("cohort.ipynb"),
        plan_file=file,
        lock=lock,
        parameters=parameters(lock, options) | {"plan_file": str(file.absolute())} | earlier,
        inputs=list(guards.inputs(file, plan).values()),
        home=own and file.parent.absolute(),
    )
    name = f"{plan.name}-sensitivity"
    # A page that is already there is made again, so that it never describes an older result.
    if not (options.sensitivity or (out / name).exists()):
        return [report]
    report = replace(report, links={"Sensitivity": f"../{name}/report.html"})
    after = report if own else None  # whose audit holds the scores of the notebook's own models
    return [report, sensitivity(report, name, template("sensitivity.ipynb"), after)]


def parameters(lock: locks.Lock, options: Options) -> dict[str, Any]:
    return msgspec.to_builtins(msgspec.structs.asdict(lock)) | options.overrides


def sensitivity(report: Job, name: str, notebook: Path, after: Job | None) -> Job:
    kept = ("plan_sha256", "seed", "resamples", "earlier_verdicts")
    given = {key: value for key, value in report.parameters.items() if key in kept}
    up = {label: address for label, address in report.links.items() if label.startswith("←")}
    return replace(
        report,
        name=name,
        notebook=notebook,
        parameters=given | {"plan_file": str(report.plan_file.absolute())},
        after=after,
        home=None,
        exploratory=True,
        links=up | {"The locked report": f"../{report.name}/report.html"},
    )


def require_trust(notebook: Path, trust: bool) -> None:
    if not trust:
        raise Refusal(
            f"{notebook} is code, which can do whatever you can. If it is yours, or you have read "
            "it, add --trust (in Python, trust=True)."
        )


def require_own_folders(jobs: Sequence[Job]) -> None:
    """Before anything runs: no job may replace what another wrote, or what it reads."""
    owners: dict[Path, Job] = {}
    inputs = {path.resolve() for job in jobs for path in job.inputs}
    for job in jobs:
        if (owner := owners.setdefault(job.folder.resolve(), job)) is not job:
            raise Refusal(f"{owner.plan_file} and {job.plan_file} would both write {job.folder}.")
        if file := next(filter(Path.is_file, [job.folder, *job.folder.parents]), None):
            raise Refusal(f"{file} is a file, so the report cannot go in it.")
        if data := inputs & {(job.folder / name).resolve() for name in ownership.OUTPUTS}:
            raise Refusal(f"The results would replace the data, {min(data)}. Choose another --out.")
        ownership.require_own(job.folder, job.lock, locked_run=job.locked)


def _verdicts(folder: Path, lock: locks.Lock) -> dict[str, dict[str, list[str]]]:
    """The verdict before an amendment, where `lock` could not see the result but this run can."""
    stored = read_if_there(folder)
    if not (stored and stored.decision and lock.amendments):
        return {}
    # Amendments that the result records keep what it says. It came before all the others.
    known = {
        a["before"]: [a["earlier_verdict"], *pair] if (pair := a.get("earlier_contrast")) else []
        for a in stored.amendments
        if "before" in a
    }
    found = {a.before: known.get(a.before, stored.decision) for a in lock.amendments}
    return {"earlier_verdicts": found}
