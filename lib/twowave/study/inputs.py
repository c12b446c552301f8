"""Each study plan's cohort and inherited scores, once every stored value has been reproduced."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twowave.cohorts.cohort import Cohort
from twowave.core import Floats, crps, evaluate
from twowave.errors import Refusal
from twowave.results.result import Check
from twowave.study import chain, layouts
from twowave.study.layouts import BASELINE, FOLLOWUP

STORED = 0.5e-6 + 1e-9  # half a unit in the sixth decimal, and a little for binary rounding
# The source-form forecast: additive, weighted towards cases with similar counts.
DESCRIPTION = "does as additive does, but leans on people with similar counts of words and lines"
FEATURES = [BASELINE, "source_distinct_word_count", "source_line_count"]
MARGINAL, SOURCE_FORM = "word_count_marginal_crps", "word_count_source_form_only_crps"
NEIGHBOURS = 30
PRIOR_WEIGHT = 30


@dataclass(frozen=True)
class Inputs:
    cohort: Cohort
    source_form: Floats  # each case's CRPS, as stored
    checks: list[Check]
    # The inherited column beside what it might hold, and how many cases each candidate matches.
    evidence: pd.DataFrame | None = None
    matches: dict[str, int] | None = None


def from_counts(root: Path, plan: chain.StudyPlan) -> Inputs:
    """For persistence and decomposition: the count table and the inherited audit."""
    study = plan.study
    table, inherited = Table(root / chain.COUNTS, study), Table(root / chain.INHERITED, study)
    counts = {column: table.counts(column) for column in [*FEATURES, FOLLOWUP]}
    for column, ours in [(BASELINE, BASELINE), ("word_count_observed", FOLLOWUP)]:
        inherited.counts(column)
        inherited.require(column, counts[ours], f"the count in {table.path.name}")
    refitted = inherited_audit(pd.DataFrame({"id": table.ids, **counts}))
    inherited.require(SOURCE_FORM, refitted[SOURCE_FORM].to_numpy(), "source-form CRPS")

    cohort, crps = _scored(table, plan)
    matches = {name: int(inherited.matches(MARGINAL, crps[name]).sum()) for name in crps}
    written = holds = study.inherited_column_holds
    for amendment in plan.amendments:
        holds = amendment.inherited_column_holds or holds
    if written is None or holds is None:
        raise Refusal(f"The {plan.name} plan must say what {MARGINAL} holds.")
    inherited.require(MARGINAL, crps[holds], f"{holds} CRPS")

    n, equals = len(cohort), "inherited “marginal” CRPS equals"
    checks = [
        Check("Both word counts match the inherited audit, case by case"),
        Check("The stored source-form CRPS reproduces from the counts, case by case"),
    ]
    if written != holds:
        status = "passed" if matches[written] == n else "failed"
        note = f"it does in {matches[written]} of {n} cases; see the amendment"
        checks.append(Check(f"As written: the {equals} {written} CRPS", status, note=note))
    checks.append(Check(f"The {equals} {holds} CRPS in {matches[holds]} of {n} cases"))
    evidence = pd.DataFrame({"id": table.ids, "stored": inherited.numbers(MARGINAL), **crps})
    return Inputs(cohort, inherited.numbers(SOURCE_FORM), checks, evidence, matches)


def from_audit(path: Path, plan: chain.StudyPlan) -> Inputs:
    """For shrinkage: the decomposition's audit, and nothing else."""
    audit = Table(path, plan.study)
    cohort, crps = _scored(audit, plan)
    for name, values in crps.items():
        audit.require(f"{layouts.NAMES[name]}_crps", values, f"recomputed {name} CRPS")
    column, gap = "source_form_neighborhood_crps", "additive_minus_source_form_crps"
    implied = crps["additive"] - audit.numbers(gap)
    audit.require(column, implied, f"additive CRPS minus {gap}", roundings=2)
    checks = [
        Check("Raw and additive CRPS reproduce the stored values, case by case"),
        Check("The stored source-form CRPS equals additive CRPS minus their stored difference"),
    ]
    return Inputs(cohort, audit.numbers(column), checks)


def _scored(table: Table, plan: chain.StudyPlan) -> tuple[Cohort, dict[str, Floats]]:
    """The table's cohort, with its raw and additive CRPS computed afresh."""
    x, y, bounds = table.counts(BASELINE), table.counts(FOLLOWUP), plan.bounds_and_scale
    crps = {name: evaluate(x, y, name, **bounds)["crps"].to_numpy() for name in ("raw", "additive")}
    return Cohort(table.ids, x, y), crps


def fold_weights(features: Floats, case: int) -> Floats:
    """An equal share of the prior for every case in the fold, and more for the neighbours."""
    fold = np.delete(features, case, axis=0)
    spread = np.where(np.ptp(fold, axis=0) > 0, fold.std(axis=0), 1)
    similarity = 1 / (1 + np.sqrt(np.square((fold - features[case]) / spread).sum(axis=1)))
    nearest = np.argsort(-similarity, kind="stable")[:NEIGHBOURS]
    weights = np.full(len(fold), PRIOR_WEIGHT / len(fold))
    weights[nearest] += len(nearest) * similarity[nearest] / similarity[nearest].sum()
    return weights


def inherited_audit(counts: pd.DataFrame) -> pd.DataFrame:
    """The word-count columns of the audit that the first two plans inherit."""
    x, y = counts[[BASELINE, FOLLOWUP]].to_numpy(np.float64).T
    features = np.log1p(counts[FEATURES].to_numpy(np.float64))

    def score(case: int) -> float:
        values = np.maximum(0, x[case] + np.delete(y - x, case))
        return crps(values, y[case], fold_weights(features, case))

    return pd.DataFrame(
        {
            "id": counts["id"],
            BASELINE: x,
            "word_count_observed": y,
            # Additive under a name that says marginal, as in the study's own audit.
            MARGINAL: evaluate(x, y, "additive", floor=0)["crps"],
            SOURCE_FORM: [score(case) for case in range(len(x))],
        }
    )


class Table:
    """A table that holds exactly the study's training cases, in order."""

    def __init__(self, path: Path, study: chain.Study) -> None:
        self.path = path
        try:
            self.cells = pd.read_csv(path, dtype=str, na_filter=False)
        except ValueError as error:
            raise Refusal(f"{path} cannot be read as a table: {error}") from None
        self.ids = self._text("id").tolist()
        ids = pd.Index(self.ids)
        expected = pd.Index([f"{study.id_prefix}{case + 1:04d}" for case in range(study.cases)])
        for wrong, problem in [
            (ids[ids.duplicated()], "is repeated"),
            (expected.difference(ids), "is missing"),
            (ids.difference(expected), "is not a training case"),
        ]:
            if len(wrong):
                raise Refusal(f"{path}: id {wrong[0]} {problem}.")
        for found, wanted in zip(ids, expected, strict=True):
            if found != wanted:
                raise Refusal(f"{path}: out of order: {found} stands where {wanted} belongs.")

    def numbers(self, column: str) -> Floats:
        values = pd.to_numeric(self._text(column), errors="coerce").to_numpy(np.float64)
        self._refuse_any(~np.isfinite(values), column, "is not a finite number")
        return values

    def counts(self, column: str) -> Floats:
        values = self.numbers(column)
        self._refuse_any(values < 0, column, "is a negative count")
        self._refuse_any(values % 1 != 0, column, "is a fractional count")
        return values

    def matches(self, column: str, expected: Floats, roundings: int = 1) -> NDArray[np.bool_]:
        return np.abs(self.numbers(column) - expected) <= roundings * STORED

    def require(self, column: str, expected: Floats, what: str, roundings: int = 1) -> None:
        matches = self.matches(column, expected, roundings)
        if not matches.all():
            case = int(matches.argmin())
            raise Refusal(
                f"{self.path}: {column} does not reproduce. It matches {what} in {matches.sum()} "
                f"of {len(matches)} cases; {self.ids[case]} holds {self.cells[column][case]}, "
                f"not {expected[case]:.6f}."
            )

    def _text(self, column: str) -> pd.Series:
        if column not in self.cells:
            raise Refusal(f"{self.path} has no column {column}.")
        return self.cells[column]

    def _refuse_any(self, wrong: NDArray[np.bool_], column: str, problem: str) -> None:
        if wrong.any():
            case = int(wrong.argmax())
            value = self.cells[column][case]
            raise Refusal(f"{self.path}: {column} of {self.ids[case]} {problem}: {value!r}.")
