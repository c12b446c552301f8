"""The study's three plans: what they hold, where their files are, and what each guards."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import field

from twowave.errors import Refusal
from twowave.plans import code, documents, guards, locks
from twowave.plans.plan import Amendment, Plan
from twowave.running.jobs import PACKAGE, installed_root

COUNTS = "params/data/counts.csv"
INHERITED = "params/data/source_form_audit.csv"
COMMIT = "benchmark commit"
TRAIN = "data/train.csv"
EVALUATOR = "scripts/evaluate_predictions.py"

# The modules that decide a figure. Tables, plots and pages are free to change.
COMPUTING = (
    "core/**/[a-z]*.py",
    "core/forecasts/__init__.py",
    "plans/plan.py",
    *(f"analysis/{name}.py" for name in ("describe", "findings", "forecasting", "run")),
    *(f"study/{name}.py" for name in ("benchmark", "inputs", "layouts", "start")),
)


Holds = Literal["raw", "additive"] | None


class Step(documents.Record, frozen=True):
    """One line of a study plan, against what this project does for it."""

    planned: str
    done: str
    status: Literal["as planned", "amended", "stand-in"] = "as planned"


class Study(documents.Record, frozen=True, kw_only=True):
    locked: str
    why: str
    caution: str = ""  # what a reader of the verdict must know at once
    cases: int
    id_prefix: str
    inherited_column_holds: Holds = None
    published_reproduction: float | None = None  # the mean of the contrast with that role
    steps: list[Step]
    originals: dict[str, str]


class StudyAmendment(Amendment, frozen=True):
    inherited_column_holds: Holds = None


class StudyPlan(Plan, frozen=True, kw_only=True):
    study: Study
    amendments: list[StudyAmendment] = field(default_factory=list)  # type: ignore[assignment]


class StudyLock(locks.Lock, frozen=True, kw_only=True, omit_defaults=True):
    code_sha256: dict[str, str] = field(default_factory=dict)
    predecessor_audit_sha256: str = ""
    audit_sha256: str = ""
    figures_sha256: str = ""


class Link(NamedTuple):
    notebook: str
    tables: tuple[str, ...] = ()
    earlier_plan: str | None = None
    needs: str | None = None  # the plan whose audit is the input


CHAIN = {
    "persistence": Link("1_persistence.ipynb", (COUNTS, INHERITED)),
    "decomposition": Link("2_decomposition.ipynb", (COUNTS, INHERITED), "persistence"),
    "shrinkage": Link("3_shrinkage.ipynb", (), "decomposition", needs="decomposition"),
}
LAST = "shrinkage"


def load(path: Path) -> StudyPlan:
    return documents.load(path, StudyPlan)


def locked_plan(file: Path, lock: StudyLock) -> StudyPlan:
    """The plan, if it, its inputs and the code are as the lock has them."""
    guards.require_plan(file, lock)
    plan, root = load(file), root_of(file)
    locks.require_all(input_hashes(root, plan), lock.input_sha256, locks.amend_or_restore(file))
    remedy = f"If the results still reproduce, `{locks.command('lock', file)}` will pin it."
    locks.require_all(code_hashes(root, plan.name), lock.code_sha256, remedy)
    return plan


def is_study(plan_file: Path) -> bool:
    content = documents.content_of(documents.read_text(plan_file), plan_file)
    return isinstance(content, dict) and content.get("study") is not None


def checkout() -> Path | None:
    """The checkout that the working directory is in, if any."""
    for path in (Path.cwd(), *Path.cwd().parents):
        for name, link in CHAIN.items():
            if (path / "params" / name).is_dir() and (path / "notebooks" / link.notebook).exists():
                return path
    return None


def default_root() -> Path:
    return checkout() or installed_root()


def root_of(plan_file: Path) -> Path:
    path = plan_file.resolve()
    if path.parent.name not in CHAIN or path.parts[-3::2] != ("params", "plan.yaml"):
        raise Refusal(f"{plan_file}: a study plan belongs at params/<plan>/plan.yaml.")
    return path.parents[2]


def plan_path(root: Path, name: str) -> Path:
    return root / "params" / name / "plan.yaml"


def notebook_path(root: Path, notebook: str) -> Path:
    return (root if (root / "notebooks").is_dir() else installed_root()) / "notebooks" / notebook


def input_hashes(root: Path, plan: StudyPlan) -> dict[str, str]:
    if plan.name not in CHAIN:
        raise Refusal(f"The study has no plan named {plan.name!r}.")
    link = CHAIN[plan.name]
    hashes = {table: locks.file_sha256(root / table) for table in link.tables}
    if link.earlier_plan:
        earlier = plan_path(root, link.earlier_plan)
        hashes[earlier.relative_to(root).as_posix()] = locks.plan_sha256(earlier)
    return hashes


def code_hashes(root: Path, name: str) -> dict[str, str]:
    """The implementation, file by file, with that of the plan whose audit it reads."""
    notebooks = [CHAIN[plan].notebook for plan in (name, CHAIN[name].needs) if plan]
    hashes = {f"notebooks/{file}": code.sha256(notebook_path(root, file)) for file in notebooks}
    modules = {p.relative_to(PACKAGE).as_posix(): p for g in COMPUTING for p in PACKAGE.glob(g)}
    for module in sorted(modules):
        hashes[f"lib/twowave/{module}"] = code.sha256(modules[module])
    return hashes


def benchmark_files(path: Path, originals: Mapping[str, str]) -> tuple[Path, Path | None]:
    """The training file and, in a clone that has it, the evaluator, once their hashes match."""
    train = path / TRAIN if path.is_dir() else path
    if not train.exists() and (path / "train.csv").is_file():
        train = path / "train.csv"
    remedy = f"Check out the benchmark at commit {originals[COMMIT]}."
    locks.require(train, locks.file_sha256(train), originals[TRAIN], remedy)
    evaluator = path / EVALUATOR
    if not evaluator.is_file():
        return train, None
    remedy = f"It was not loaded. {remedy} Or pass its train.csv alone."
    locks.require(evaluator, locks.file_sha256(evaluator), originals[EVALUATOR], remedy)
    return train, evaluator


def require_audit(path: Path, expected: str) -> None:
    locks.require(path, locks.file_sha256(path), expected, "`twowave run` will write it afresh.")
