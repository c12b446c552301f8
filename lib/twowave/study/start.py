"""How a study notebook begins, with every guard, and ends, with what must reproduce."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import asdict

from twowave.analysis import findings, forecasting, session
from twowave.analysis.provenance import Provenance
from twowave.analysis.run import Run
from twowave.core import Floats, Stored
from twowave.core.fits.slopes import PairSlopes
from twowave.errors import Refusal
from twowave.plans import locks
from twowave.results.result import Check, Result
from twowave.study import benchmark, chain, inputs, layouts
from twowave.study.chain import StudyLock, StudyPlan

CREDIT = (
    "Data: You Can Predict Future Selves with AI (or Without AI), by Dr. Jason Jeffrey Jones, "
    "https://github.com/jasonjeffreyjones/predict-future-selves, under CC BY-NC-SA 4.0. "
    "The text was reduced to counts; tables and audits carry the same licence."
)


def begin(name: str, namespace: Mapping[str, Any]) -> tuple[Run, inputs.Inputs]:
    """Guard and read one of the study's plans. `namespace` holds the notebook's parameters."""
    source = "predecessor_audit" if chain.CHAIN[name].needs else "benchmark"
    given = session.parameters(namespace, [*StudyLock.__struct_fields__, "root", "out", source])
    root = session.path(given, "root") or chain.default_root()
    return opened(chain.plan_path(root, name), given)


def opened(plan_file: Path, given: Mapping[str, Any]) -> tuple[Run, inputs.Inputs]:
    root, out = chain.root_of(plan_file), session.path(given, "out")
    stored = locks.load(plan_file, StudyLock)
    lock = session.merged(stored, given)
    plan = chain.locked_plan(plan_file, lock)
    if plan.name != plan_file.resolve().parent.name:
        raise Refusal(f"{plan_file} is not the study's {plan_file.parent.name} plan.")

    n = plan.study.cases
    checks = [Check(f"The {n} ids are unique and in order; counts are whole and not negative")]
    if needs := chain.CHAIN[plan.name].needs:
        fresh = out and out / needs / "audit.csv"
        usual = fresh if fresh and fresh.exists() else root / "rendered" / needs / "audit.csv"
        path = session.path(given, "predecessor_audit") or usual
        chain.require_audit(path, lock.predecessor_audit_sha256)
        found = inputs.from_audit(path, plan)
        checks += found.checks
    else:
        found = inputs.from_counts(root, plan)
        text = session.path(given, "benchmark")
        checks += [*found.checks, *benchmark.verify(text, root, plan.study.originals)]
    checks += [
        Check(f"The study's own {what}", "not run", sha, "not shipped; recorded as provenance")
        for what, sha in plan.study.originals.items()
        if what not in (chain.TRAIN, chain.EVALUATOR, chain.COMMIT)
    ]
    earlier, code = lock.predecessor_audit_sha256, lock.code_sha256
    hashes = {f"{needs}/audit.csv": earlier} if needs else {}
    hashes["code"] = locks.sha256("".join(f"{sha}  {file}\n" for file, sha in code.items()))
    provenance = Provenance(
        lock=lock,
        locked=lock == stored and (lock.seed, lock.resamples) == (plan.seed, plan.resamples),
        inputs=hashes,
        checks=checks,
        out=out,
        sensitivity="sensitivity",
        public_ids=True,
        decimals=6,
        credit=CREDIT,
    )
    inherited = Stored("source_form", inputs.DESCRIPTION, {"crps": found.source_form})
    forecasts = forecasting.forecasts(plan, {"source_form": inherited})
    return Run(plan, found.cohort, forecasts, provenance), found


def any_run(plan_file: Path, given: Mapping[str, Any]) -> Run:
    """One of the study's plans or a user's, guarded and read."""
    if chain.is_study(plan_file):
        return opened(plan_file, given)[0]
    return session.opened(plan_file, given)


def slopes(run: Run) -> Floats:
    """Every slope of the linear forecast: a row for each case, a column for each other."""
    rows = run.cases.rows
    found = PairSlopes(run.cases.baseline, run.cases.followup, rows).rows(rows)
    return found[~np.eye(len(rows), dtype=bool)].reshape(len(rows), -1)


def finish(run: Run, audit: pd.DataFrame, **extra: Any) -> Result:
    """Write the result and this audit, if they are what the study published."""
    plan, lock = cast(StudyPlan, run.plan), cast(StudyLock, run.provenance.lock)
    files = {"audit.csv": layouts.dumps(audit).encode()}
    study = {"study": msgspec.to_builtins(plan.study)}
    found = findings.record(run, files, extra | study, **asdict(run.figures))
    checks = msgspec.to_builtins([*found.checks, *_reproduced(plan, lock, found)])
    found = Result.of(found.content | {"checks": checks}, plan.name)
    run.provenance.store(plan.name, found, files)
    return found


def _reproduced(plan: StudyPlan, lock: StudyLock, found: Result) -> list[Check]:
    def require(what: str, made: str, expected: str) -> None:
        if expected and made != expected:
            raise Refusal(f"{plan.name}: {what} not reproduce. It gives {made}, not {expected}.")

    seeded = (lock.seed, lock.resamples) == (plan.seed, plan.resamples)
    audit, figures = lock.audit_sha256, lock.figures_sha256 if seeded else ""
    require("audit.csv does", found.hashes["audit.csv"], audit)
    require("the figures in result.json do", found.hashes["figures"], figures)
    checks = []
    if (published := plan.study.published_reproduction) is not None:
        mean = next(c.mean for c in found.estimates if c.role == "reproduction")
        require("the additive − source form mean does", f"{mean:.6f}", f"{published:.6f}")
        checks.append(Check(f"The mean of additive − source form is the published {published}"))
    unless = "the lock has no hash for it" if seeded else "this is not the locked run"
    pinned = {
        "The audit is, byte for byte, one the study published": audit,
        "Every figure in the result equals the locked one": figures,
    }
    return checks + [Check.of(bool(sha), name, sha, unless=unless) for name, sha in pinned.items()]
