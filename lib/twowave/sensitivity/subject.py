"""What the sensitivity page studies: a plan, and the cases in its audit."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from twowave.analysis import describe as analysis
from twowave.analysis import parameters
from twowave.analysis import records as results
from twowave.analysis import session as runs
from twowave.cohorts.cohort import Cohort
from twowave.core.arguments import Indices
from twowave.core.fits.family import Family
from twowave.core.intervals.comparison import Comparison, PairedScores, cluster_codes, compare
from twowave.display import wording
from twowave.errors import Refusal
from twowave.plans import documents, locks
from twowave.plans import plan as plans
from twowave.plans.plan import Plan
from twowave.results import audits
from twowave.results.publishing import publish
from twowave.study import chain, inputs

PARAMETERS = ("plan_file", "plan_sha256", "audit_file", "seed", "resamples", "out")
# About how many forecast values or bootstrap draws one question may cost.
BUDGET = 400_000_000

Pair = tuple[pd.Series, pd.Series]


@dataclass(frozen=True)
class Subject:
    plan: Plan
    cohort: Cohort
    scores: analysis.Scores
    seed: int
    resamples: int

    @cached_property
    def family(self) -> Family:
        return analysis.family(self.plan, self.cohort)

    @cached_property
    def units(self) -> Indices:
        """For each case, the number of what is resampled with it: its cluster, or itself."""
        n, clusters = len(self.cohort), self.cohort.clusters
        return cluster_codes(clusters, n) if clusters else np.arange(n)

    @cached_property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @property
    def unit_name(self) -> str:
        return "cluster" if self.cohort.clusters else "case"

    @property
    def pair(self) -> Pair:
        """The two scores of the primary contrast."""
        c = self.plan.primary
        return self.scores[c.first][c.score], self.scores[c.second][c.score]

    @cached_property
    def paired(self) -> PairedScores:
        return PairedScores([self.pair], self.cohort.clusters, self.plan.tie)

    @cached_property
    def primary(self) -> Comparison:
        return self.compare(self.pair)

    def compare(self, pair: Pair, cases: Indices | slice = slice(None), **other: int) -> Comparison:
        """By the plan's rule, unless `other` gives another seed or number of resamples."""
        return compare(
            *pair,
            seed=other.get("seed", self.seed),
            resamples=other.get("resamples", self.resamples),
            level=self.plan.confidence,
            interval=self.plan.interval,
            clusters=self.units[cases] if self.cohort.clusters else None,
            tie=self.plan.tie,
        )

    def generator(self, question: int) -> np.random.RandomState:
        """A stream for each question. NumPy keeps this generator the same in every version."""
        return np.random.RandomState([question, abs(self.seed) % 2**32])


@dataclass(frozen=True)
class Page:
    """Where the answers came from, and where they go."""

    subject: Subject
    hashes: dict[str, str]
    out: Path | None

    def finish(self, **answers: Any) -> dict[str, Any]:
        subject, plan = self.subject, self.subject.plan
        primary = analysis.contrast_records({plan.primary: subject.primary})[0]
        result = {
            **results.heading(plan),
            "title": "How much can the verdict bear?",
            "exploratory": True,
            "cases": len(subject.cohort),
            "contrast": primary,
            "conclusion": wording.conclusion(plan, subject.primary.verdict),
            **answers,
            "settings": {"seed": subject.seed, "resamples": subject.resamples},
            "hashes": self.hashes,
            "packages": runs.packages(),
        }
        if plan.study:
            result["credit"] = wording.CREDIT
        result = results.stored(plan, result)
        if self.out:
            path = self.out / plan.sensitivity_name / "result.json"
            publish({path: results.dumps(result).encode()})
        return result


def begin(namespace: Mapping[str, Any]) -> Page:
    """Read a plan and its audit, and require that the plan gives the audit's scores."""
    given = parameters.given(namespace, PARAMETERS)
    plan_file = parameters.path(given, "plan_file")
    plan_file = plan_file or chain.plan_path(chain.default_root(), chain.LAST)
    digest, remedy = locks.plan_sha256(plan_file), locks.amend_or_restore(plan_file)
    locks.require(plan_file, digest, given.get("plan_sha256", digest), remedy)
    plan, out = plans.load(plan_file), parameters.path(given, "out")
    if "source_form" in (plan.primary.first, plan.primary.second):
        raise Refusal(f"{plan_file}: source_form cannot be refitted from an audit.")
    home = chain.root_of(plan_file) if plan.study else plan_file.parent
    audit = parameters.path(given, "audit_file") or runs.latest_audit(plan.name, out, home)
    documents.require_exists(audit)

    if plan.study:
        cohort, scores = inputs.from_own_audit(audit, plan, plan.study)
    else:
        table = audits.load(audit)
        cohort = audits.cohort(table, audit)
        scores = {name: analysis.evaluate(plan, cohort, name) for name in plan.forecasts}
        audits.require_reproduced(table, audit, scores)
    seed, resamples = given.get("seed", plan.seed), given.get("resamples", plan.resamples)
    hashes = {"plan": digest, "audit.csv": locks.sha256(audit.read_bytes())}
    return Page(Subject(plan, cohort, scores, seed, resamples), hashes, out)
