"""Each study plan's cohort and inherited scores, once every stored value has been reproduced."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from twowave.cohorts.cohort import Cohort
from twowave.core.arguments import Floats
from twowave.core.forecasts.unfitted import Stored
from twowave.core.library import evaluate
from twowave.errors import Refusal
from twowave.results.result import Check
from twowave.study import chain, layouts, source_form
from twowave.study.chain import StudyPlan
from twowave.study.checked import Table

MARGINAL = "word_count_marginal_crps"
SOURCE_FORM = "word_count_source_form_only_crps"


@dataclass(frozen=True)
class Inputs:
    cohort: Cohort
    source_form: Stored
    checks: list[Check]
    # The inherited column beside what it might hold, and how many cases each candidate matches.
    evidence: pd.DataFrame | None = None
    matches: dict[str, int] | None = None


def from_counts(root: Path, plan: StudyPlan) -> Inputs:
    """For persistence and decomposition: the count table and the inherited audit."""
    study = plan.study
    table, inherited = Table(root / chain.COUNTS, study), Table(root / chain.INHERITED, study)
    cohort = _cohort(table)
    counts = {column: table.counts(column) for column in [*source_form.FEATURES, layouts.FOLLOWUP]}
    for column, values in [
        (layouts.BASELINE, cohort.baseline),
        ("word_count_observed", cohort.followup),
    ]:
        inherited.counts(column)
        inherited.require(column, values, f"the count in {table.path.name}")
    refitted = source_form.inherited_audit(pd.DataFrame({"id": table.ids, **counts}))
    inherited.require(SOURCE_FORM, refitted[SOURCE_FORM], "source-form CRPS")

    crps = _recomputed(plan, cohort)
    matches = {name: int(inherited.matches(MARGINAL, crps[name]).sum()) for name in crps}
    written = holds = study.inherited_column_holds
    for amendment in plan.amendments:
        holds = amendment.inherited_column_holds or holds
    if written is None or holds is None:
        raise Refusal(f"The {plan.name} plan must say what {MARGINAL} holds.")
    inherited.require(MARGINAL, crps[holds], f"{holds} CRPS")

    n = len(cohort)
    checks = [
        _cases_check(n),
        Check("Both word counts match the inherited audit, case by case"),
        Check("The stored source-form CRPS reproduces from the counts, case by case"),
        Check(
            f"The inherited “marginal” CRPS equals {holds} CRPS in {matches[holds]} of {n} cases"
        ),
    ]
    if written != holds:
        text = f"As written: the inherited “marginal” CRPS equals {written} CRPS"
        note = f"it does in {matches[written]} of {n} cases; see the amendment"
        checks.insert(-1, Check(text, "passed" if matches[written] == n else "failed", note=note))
    evidence = pd.DataFrame({"id": table.ids, "stored": inherited.numbers(MARGINAL), **crps})
    return Inputs(cohort, _stored(inherited, SOURCE_FORM), checks, evidence, matches)


def from_audit(path: Path, plan: StudyPlan) -> Inputs:
    """For shrinkage: the decomposition's audit, and nothing else."""
    audit = Table(path, plan.study)
    cohort = _cohort(audit)
    crps = _recomputed(plan, cohort)
    for name, values in crps.items():
        audit.require(layouts.crps_column(name), values, f"recomputed {name} CRPS")
    column = layouts.crps_column("source_form")
    implied = crps["additive"] - audit.numbers(layouts.ADDITIVE_GAP)
    audit.require(column, implied, f"additive CRPS minus {layouts.ADDITIVE_GAP}", roundings=2)
    checks = [
        _cases_check(len(cohort)),
        Check("Raw and additive CRPS reproduce the stored values, case by case"),
        Check("The stored source-form CRPS equals additive CRPS minus their stored difference"),
    ]
    return Inputs(cohort, _stored(audit, column), checks)


def _recomputed(plan: StudyPlan, cohort: Cohort) -> dict[str, Floats]:
    x, y, bounds = cohort.baseline, cohort.followup, plan.bounds_and_scale
    return {n: evaluate(x, y, n, **bounds)["crps"].to_numpy() for n in ("raw", "additive")}


def _stored(table: Table, column: str) -> Stored:
    return Stored("source_form", source_form.DESCRIPTION, {"crps": table.numbers(column)})


def _cohort(table: Table) -> Cohort:
    return Cohort(table.ids, table.counts(layouts.BASELINE), table.counts(layouts.FOLLOWUP))


def _cases_check(cases: int) -> Check:
    return Check(f"The {cases} ids are unique and in order; counts are whole and not negative")
