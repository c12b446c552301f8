"""One run of one plan, as its notebook sees it: guards first, the result and audit last."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from twowave import __version__
from twowave.analysis import describe as analysis
from twowave.analysis import parameters
from twowave.analysis import records as results
from twowave.analysis.records import Check
from twowave.cohorts import waves
from twowave.cohorts.cohort import Cohort
from twowave.display import wording
from twowave.errors import Refusal
from twowave.plans import guards, locks
from twowave.plans.locks import Lock
from twowave.plans.plan import Plan
from twowave.results.publishing import publish

PACKAGES = ("numpy", "pandas", "matplotlib", "papermill", "nbconvert")
USER_LOCK = [name for name in Lock.__struct_fields__ if name not in locks.STUDY_ONLY]


@dataclass
class Run:
    plan: Plan
    lock: Lock
    cohort: Cohort
    out: Path | None
    checks: list[Check] = field(default_factory=list)

    @property
    def locked(self) -> bool:
        return self.plan.is_locked_run(self.lock.seed, self.lock.resamples)

    @property
    def amendments(self) -> list[dict[str, str]]:
        declared = [{"reason": amendment.reason} for amendment in self.plan.amendments]
        return declared + msgspec.to_builtins(self.lock.amendments)

    def contrasts(self, scores: analysis.Scores) -> analysis.Contrasts:
        """The plan's contrasts, with this run's seed and number of resamples."""
        seed, resamples = self.lock.seed, self.lock.resamples
        return analysis.contrasts(self.plan, self.cohort, scores, seed=seed, resamples=resamples)

    def finish(
        self, scores: analysis.Scores, contrasts: analysis.Contrasts, audit: str, **extra: Any
    ) -> dict[str, Any]:
        """The complete result. It and the audit are written only if `out` names a folder."""
        plan, lock = self.plan, self.lock
        figures = results.figures(plan, self.cohort, scores, contrasts, extra)
        made = {"audit.csv": locks.sha256(audit), "figures": results.figures_sha256(figures)}
        checks = [*self._hash_checks(), *self.checks, *self._output_checks(made)]
        result = {
            **results.heading(plan),
            "question": plan.question,
            "conclusion": wording.conclusion(plan, figures["verdict"]),
            "locked_run": self.locked,
            **figures,
            "labels": msgspec.to_builtins(plan.labels),
            "settings": {
                "seed": lock.seed,
                "resamples": lock.resamples,
                **{name: getattr(plan, name) for name in ("interval", "confidence", "level")},
                **plan.bounds_and_scale,
            },
            "limits": plan.limits,
            "amendments": self.amendments,
            "hashes": {"plan": lock.plan_sha256, **self._inputs(), **lock.code_sha256, **made},
            "checks": [asdict(check) for check in checks],
            "packages": packages(),
        }
        if plan.study:
            result["study"] = msgspec.to_builtins(plan.study) | {"credit": wording.CREDIT}
        if self.out:
            files = {"result.json": results.dumps(result), "audit.csv": audit}
            publish({self.out / plan.name / name: text.encode() for name, text in files.items()})
        return result

    def _inputs(self) -> dict[str, str]:
        earlier = self.lock.predecessor_audit_sha256
        return self.lock.input_sha256 | ({"decomposition/audit.csv": earlier} if earlier else {})

    def _hash_checks(self) -> list[Check]:
        checks = [Check("The plan is unchanged", sha256=self.lock.plan_sha256)]
        checks += [
            Check(f"{file} is unchanged", sha256=sha) for file, sha in self._inputs().items()
        ]
        if code := self.lock.code_sha256:
            notebooks = " and ".join(Path(file).name for file in code if file.endswith(".ipynb"))
            name = f"The modules that compute and the code of {notebooks} are unchanged"
            joint = locks.sha256("".join(f"{sha}  {file}\n" for file, sha in code.items()))
            checks.append(Check(name, sha256=joint, note="result.json has each file's hash"))
        return checks

    def _output_checks(self, made: Mapping[str, str]) -> list[Check]:
        other = "this is not the locked run"
        checks = [Check.of(self.locked, "The seed and resamples are the plan's", unless=other)]
        if not self.plan.study:
            return checks
        audit, figures = self.lock.audit_sha256, self.lock.figures_sha256 if self.locked else ""
        self._require_reproduced("audit.csv does", made["audit.csv"], audit)
        self._require_reproduced("the figures in result.json do", made["figures"], figures)
        unless = "the lock has no hash for it" if self.locked else other
        pinned = {
            "The audit is, byte for byte, one the study published": audit,
            "Every figure in the result equals the locked one": figures,
        }
        return checks + [
            Check.of(bool(sha), name, sha, unless=unless) for name, sha in pinned.items()
        ]

    def _require_reproduced(self, what: str, found: str, expected: str) -> None:
        if expected and found != expected:
            raise Refusal(
                f"{self.plan.name}: {what} not reproduce. "
                f"The SHA-256 is {found}, and the lock expects {expected}."
            )


def begin(namespace: Mapping[str, Any]) -> Run:
    """Guard and read a user's plan and data. `namespace` holds the notebook's parameters."""
    given = parameters.given(namespace, [*USER_LOCK, "plan_file", "out"])
    plan_file = parameters.path(given, "plan_file")
    if plan_file is None:
        raise Refusal("Set the parameter plan_file to the path of a locked plan.yaml.")
    lock = parameters.lock(plan_file, given)
    plan = guards.locked_plan(plan_file, lock)
    if plan.data is None:
        raise Refusal(f"{plan_file} is one of the study's plans, which have their own notebooks.")
    cohort = waves.cohort(waves.read(locks.data_file(plan_file, plan.data), plan.data), plan)
    bounded = plan.floor is not None or plan.ceiling is not None
    checks = [
        Check.of(bool(plan.data.id), "No id is repeated", unless="the plan names no id column"),
        Check.of(bounded, "Every value is within the bounds", unless="the plan declares none"),
    ]
    return Run(plan, lock, cohort, parameters.path(given, "out"), checks)


def latest_audit(name: str, out: Path | None, home: Path) -> Path:
    """The one that this run wrote, or else the one in rendered/."""
    fresh = out / name / "audit.csv" if out else None
    return fresh if fresh and fresh.exists() else home / "rendered" / name / "audit.csv"


def packages() -> dict[str, str]:
    return {"twowave": __version__, **{name: version(name) for name in PACKAGES}}
