"""One run of one plan, as its notebook sees it: guards first, the result and audit last."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from twowave import __version__
from twowave.analysis import describe, forecasting, fragility, parameters, soundness
from twowave.analysis.scored import Analysis
from twowave.core.forecasts.unfitted import Custom
from twowave.core.protocol import Forecast
from twowave.errors import Refusal
from twowave.plans import guards, history, locks
from twowave.plans.documents import FORMAT_VERSION
from twowave.plans.locks import Lock
from twowave.plans.plan import CohortPlan, Labels
from twowave.results import audits, ownership, wording
from twowave.results.publishing import publish
from twowave.results.result import Check, Result, figures_sha256

PACKAGES = ("numpy", "pandas", "matplotlib", "papermill", "nbconvert")
SETTINGS = ("interval", "confidence", "level", "hold_out", "folds", "resample_groups")
PARAMETERS = ("plan_file", "out", "earlier_verdicts", *Lock.__struct_fields__)


@dataclass(eq=False, kw_only=True)
class Run(Analysis):
    """An analysis under a lock. Files are written only if `out` names a folder."""

    lock: Lock
    locked: bool
    out: Path | None = None
    checks: list[Check] = field(default_factory=list)
    earlier_verdicts: Mapping[str, list[str]] = field(default_factory=dict)  # by amended hash

    def sensitivity_name(self) -> str:
        return f"{self.plan.name}-sensitivity"

    @cached_property
    def amendments(self) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = [
            {"reason": amendment.reason} for amendment in self.plan.amendments
        ]
        for change in self.lock.amendments:
            unseen = [] if change.earlier_verdict else self.earlier_verdicts.get(change.before, [])
            keys = (
                None
                if change.changes is None
                else [
                    {"key": c.key, "old": json.loads(c.old), "new": json.loads(c.new)}
                    for c in change.changes
                ]
            )
            found.append(asdict(change) | {"changes": keys} | history.earlier(unseen))
        return found

    @cached_property
    def fragility(self) -> fragility.Fragility | None:
        return fragility.examine(self)

    def use(self, **models: Forecast) -> None:
        """Supply the model of each forecast that the plan marks as `custom`."""
        for name, model in models.items():
            place = self.forecasts.get(name)
            if not isinstance(place, Custom) or not isinstance(model, Forecast):
                raise Refusal(
                    f"run.use needs a twowave.Forecast for a name that the plan lists as "
                    f"{{name: {name}, custom: true}}."
                )
            if place.own and "evaluation" in vars(self):
                raise Refusal(f"{name} has been scored already. Run the notebook from the top.")
            place.supply(model)

    def finish(self) -> Result:
        """The complete result, with its audit."""
        files = {"audit.csv": audits.dumps(self.audit_columns())}
        extra = {
            "missing": describe.attrition(self.cohort, self.group),
            "flow": asdict(self.cohort.flow),
            "coverage_by_third": self.coverage_by_third(),
            "regression_to_the_mean": self.regression_to_the_mean,
            "one_case": self.fragility and self.fragility.record(),
        }
        if earlier := self.development:
            files["development.csv"] = audits.dumps(earlier.audit_columns(labelled=False))
            extra["validation"] = self.validation
        return self.conclude(files, extra)

    @cached_property
    def regression_to_the_mean(self) -> list[dict[str, Any]]:
        return describe.regression_to_the_mean(self.cohort.baseline, self.cohort.followup)

    @cached_property
    def validation(self) -> dict[str, Any]:
        """Who is in both cohorts, and how far follow-ups lie above each forecast's median."""
        earlier = self.development or self
        named = isinstance(self.plan, CohortPlan) and all(d.id for d in self.plan.cohorts.values())
        errors = {k: self.cohort.followup - t["median"].to_numpy() for k, t in self.scores.items()}
        usual = {k: earlier.cohort.followup - t["median"] for k, t in earlier.scores.items()}
        return {
            "people_in_both": len(set(self.cohort.ids) & set(earlier.cohort.ids))
            if named
            else None,
            "development_flow": asdict(earlier.cohort.flow),
            "drift": {
                name: describe.mean_interval(
                    error - usual[name].mean(), self.cases.units, self.plan.confidence
                )
                for name, error in errors.items()
            },
        }

    def conclude(self, files: Mapping[str, bytes], extra: dict[str, Any]) -> Result:
        earlier = self.development.figures if self.development else None
        found = self.result(self.plan.title, extra, development=earlier, **asdict(self.figures))
        made = {name: locks.sha256(content) for name, content in files.items()}
        made["figures"] = figures_sha256(found.content)
        checks = [*self.hash_checks(), *self.checks, *self.output_checks(made)]
        found = replace(found, hashes=found.hashes | made, checks=checks)
        self.store(self.plan.name, found, files)
        return found

    def result(self, title: str, extra: dict[str, Any], **figures: Any) -> Result:
        """What every page records of this run."""
        plan = self.plan
        found = Result(
            format_version=FORMAT_VERSION,
            plan=plan.name,
            title=title,
            question=plan.question,
            conclusion=wording.conclusion(plan, self.primary.verdict),
            locked_run=self.locked,
            forecasts={name: forecast.description for name, forecast in self.forecasts.items()},
            extra=extra,
            labels=plan.labels,
            settings={
                "seed": self.seed,
                "resamples": self.resamples,
                **{name: getattr(plan, name) for name in SETTINGS},
                **plan.bounds_and_scale,
            },
            limits=plan.limits,
            amendments=self.amendments,
            history=self.lock.history,
            hashes={"plan": self.lock.plan_sha256, **self.input_hashes()},
            packages={"twowave": __version__, **{name: version(name) for name in PACKAGES}},
            **figures,
        )
        return Result.of(self.as_stored(found.content), "The result")

    def store(self, name: str, result: Result, files: Mapping[str, bytes]) -> None:
        if self.out:
            ownership.require_own(self.out / name, self.lock, locked_run=self.locked)
            every = {"result.json": result.dumps().encode(), **files}
            publish({self.out / name / file: content for file, content in every.items()})

    def as_stored(self, content: Any) -> Any:
        """With every digit, plain Python numbers, and no negative zero."""
        if isinstance(content, dict):
            return {key: self.as_stored(value) for key, value in content.items()}
        if isinstance(content, list | tuple):
            return [self.as_stored(value) for value in content]
        return float(content) + 0.0 if isinstance(content, float) else content

    def input_hashes(self) -> dict[str, str]:
        return self.lock.input_sha256

    def hash_checks(self) -> list[Check]:
        """ "Unchanged" is said only of what no amendment has touched."""
        amended = {change.after for change in self.lock.amendments}
        names = {"plan": "The plan", "code": "The code that computes"}
        return [
            Check(
                f"{names.get(file, file)} is as {'last amended' if sha in amended else 'locked'}",
                sha256=sha,
            )
            for file, sha in {"plan": self.lock.plan_sha256, **self.input_hashes()}.items()
        ]

    def output_checks(self, made: Mapping[str, str]) -> list[Check]:
        name = "The seed, the resamples and every hash are the lock's"
        return [Check.of(self.locked, name, unless="this is not the locked run")]


def begin(namespace: Mapping[str, Any]) -> Run:
    """Guard and read a user's plan and data. `namespace` holds the notebook's parameters."""
    given = parameters.given(namespace, PARAMETERS)
    plan_file = parameters.path(given, "plan_file")
    if plan_file is None:
        raise Refusal("Set the parameter plan_file to the path of a locked plan.yaml.")
    return opened(plan_file, given)


def opened(plan_file: Path, given: Mapping[str, Any]) -> Run:
    stored = locks.load(plan_file, Lock)
    lock = parameters.merged(stored, given)
    # A parameter may ask for more than the lock on disk does, but can never stand in for it.
    plan = guards.locked_plan(plan_file, stored)
    if replace(lock, seed=stored.seed, resamples=stored.resamples) != stored:
        guards.locked_plan(plan_file, lock)
        raise Refusal(f"The notebook's parameters are not those in {locks.beside(plan_file)}.")
    cohorts = soundness.read_all(plan_file.parent, plan)
    shared: dict[str, Any] = {
        "forecasts": forecasting.forecasts(plan),
        "seed": lock.seed,
        "resamples": lock.resamples,
        "private": (plan.data.cluster,),
    }
    bounded = plan.floor is not None or plan.ceiling is not None
    scored, waves = plan, [Labels.of(data, plan.labels.unit) for data in plan.cohorts.values()]
    if waves[0] != waves[-1]:  # the plan's labels are those of the development cohort's waves
        scored = replace(plan, labels=waves[-1])
    return Run(
        **shared,
        plan=scored,
        cohort=cohorts.get("validation", cohorts["data"]),
        development=Analysis(**shared, plan=plan, cohort=cohorts["data"])
        if len(cohorts) > 1
        else None,
        lock=lock,
        locked=(lock.seed, lock.resamples) == (plan.seed, plan.resamples),
        out=parameters.path(given, "out"),
        checks=[
            Check.of(bool(plan.data.id), "No id is repeated", unless="the plan names no id column"),
            Check.of(bounded, "Every value is within the bounds", unless="the plan declares none"),
        ],
        earlier_verdicts=msgspec.convert(given.get("earlier_verdicts", {}), dict[str, list[str]]),
    )
