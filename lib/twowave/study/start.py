"""The first working cell of a study notebook: every guard, then the cohort."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from twowave.analysis import forecasting, parameters
from twowave.analysis.session import Run
from twowave.core.arguments import Floats
from twowave.core.fits.slopes import PairSlopes
from twowave.errors import Refusal
from twowave.plans import locks
from twowave.results.result import Check, Result
from twowave.study import benchmark, chain, inputs
from twowave.study.inputs import Inputs
from twowave.study.records import StudyLock, StudyPlan

DECIMALS = 6
CREDIT = (
    "Data: You Can Predict Future Selves with AI (or Without AI), by Dr. Jason Jeffrey Jones, "
    "https://github.com/jasonjeffreyjones/predict-future-selves, under CC BY-NC-SA 4.0. "
    "The text was reduced to counts; tables and audits carry the same licence."
)


@dataclass(eq=False, kw_only=True)
class StudyRun(Run):
    """A run that keeps six decimals, and must reproduce what the study published."""

    plan: StudyPlan
    lock: StudyLock
    inputs: Inputs

    def sensitivity_name(self) -> str:
        return "sensitivity"

    @cached_property
    def fragility(self) -> None:
        """That question was not in the plans, and has a page of its own."""

    def slopes(self) -> Floats:
        """Every slope of the linear forecast: a row for each case, a column for each other."""
        rows = self.cases.rows
        found = PairSlopes(self.cases.baseline, self.cases.followup, rows).rows(rows)
        return found[~np.eye(len(rows), dtype=bool)].reshape(len(rows), -1)

    def finish_with(self, audit: str, **extra: Any) -> Result:
        study = msgspec.to_builtins(self.plan.study)
        return self.conclude({"audit.csv": audit.encode()}, {**extra, "study": study})

    def result(self, title: str, extra: dict[str, Any], **figures: Any) -> Result:
        return super().result(title, extra | {"credit": CREDIT}, **figures)

    def as_stored(self, content: Any) -> Any:
        return super().as_stored(
            round(content, DECIMALS) if isinstance(content, float) else content
        )

    def input_hashes(self) -> dict[str, str]:
        earlier, code = self.lock.predecessor_audit_sha256, self.lock.code_sha256
        return {
            **self.lock.input_sha256,
            **({"decomposition/audit.csv": earlier} if earlier else {}),
            "code": locks.sha256("".join(f"{sha}  {file}\n" for file, sha in code.items())),
        }

    def output_checks(self, made: Mapping[str, str]) -> list[Check]:
        seeded = (self.seed, self.resamples) == (self.plan.seed, self.plan.resamples)
        audit, figures = self.lock.audit_sha256, self.lock.figures_sha256 * seeded
        self._require("audit.csv does", made["audit.csv"], audit)
        self._require("the figures in result.json do", made["figures"], figures)
        checks = super().output_checks(made)
        if (published := self.plan.study.published_reproduction) is not None:
            mean = next(c.mean for c in self.figures.estimates if c.role == "reproduction")
            self._require("the additive − source form mean does", f"{mean:.6f}", f"{published:.6f}")
            checks.append(Check(f"The mean of additive − source form is the published {published}"))
        unless = "the lock has no hash for it" if seeded else "this is not the locked run"
        pinned = {
            "The audit is, byte for byte, one the study published": audit,
            "Every figure in the result equals the locked one": figures,
        }
        return checks + [
            Check.of(bool(sha), name, sha, unless=unless) for name, sha in pinned.items()
        ]

    def _require(self, what: str, found: str, expected: str) -> None:
        if expected and found != expected:
            raise Refusal(
                f"{self.plan.name}: {what} not reproduce. It gives {found}, not {expected}."
            )


def begin(name: str, namespace: Mapping[str, Any]) -> StudyRun:
    """Guard and read one of the study's plans. `namespace` holds the notebook's parameters."""
    source = "predecessor_audit" if chain.CHAIN[name].needs else "benchmark"
    given = parameters.given(namespace, [*StudyLock.__struct_fields__, "root", "out", source])
    root = parameters.path(given, "root") or chain.default_root()
    return opened(chain.plan_path(root, name), given)


def opened(plan_file: Path, given: Mapping[str, Any]) -> StudyRun:
    root, out = chain.root_of(plan_file), parameters.path(given, "out")
    stored = locks.load(plan_file, StudyLock)
    lock = parameters.merged(stored, given)
    plan = chain.locked_plan(plan_file, lock)
    if plan.name != plan_file.resolve().parent.name:
        raise Refusal(f"{plan_file} is not the study's {plan_file.parent.name} plan.")

    if needs := chain.CHAIN[plan.name].needs:
        fresh = [folder / needs / "audit.csv" for folder in (out, root / "rendered") if folder]
        path = parameters.path(given, "predecessor_audit") or next(
            filter(Path.exists, fresh), fresh[-1]
        )
        chain.require_audit(path, lock.predecessor_audit_sha256)
        found = inputs.from_audit(path, plan)
        checks = list(found.checks)
    else:
        found = inputs.from_counts(root, plan)
        text = parameters.path(given, "benchmark")
        checks = [*found.checks, *benchmark.verify(text, root, plan.study.originals)]
    checks += [
        Check(f"The study's own {what}", "not run", sha, "not shipped; recorded as provenance")
        for what, sha in plan.study.originals.items()
        if what not in (chain.TRAIN, chain.EVALUATOR, chain.COMMIT)
    ]
    return StudyRun(
        plan=plan,
        cohort=found.cohort,
        forecasts=forecasting.forecasts(plan, {"source_form": found.source_form}),
        seed=lock.seed,
        resamples=lock.resamples,
        public_ids=True,
        lock=lock,
        locked=lock == stored and (lock.seed, lock.resamples) == (plan.seed, plan.resamples),
        out=out,
        checks=checks,
        inputs=found,
    )
