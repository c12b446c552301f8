"""Each study plan's cohort and inherited scores, once every stored value has been reproduced."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from twowave.analysis import describe as analysis
from twowave.analysis.records import Check
from twowave.cohorts.cohort import Cohort
from twowave.errors import Refusal
from twowave.plans.plan import Plan, Study
from twowave.study import chain, source_form
from twowave.study import layouts as audits
from twowave.study.checked import Table

MARGINAL = "word_count_marginal_crps"
SOURCE_FORM = "word_count_source_form_only_crps"


@dataclass(frozen=True)
class Inputs:
    cohort: Cohort
    source_form: pd.DataFrame  # as stored: one column, crps
    checks: list[Check]
    # The inherited column beside what it might hold, and how many cases each candidate matches.
    evidence: pd.DataFrame | None = None
    matches: dict[str, int] | None = None


def from_counts(root: Path, plan: Plan, study: Study) -> Inputs:
    """For persistence and decomposition: the count table and the inherited audit."""
    table, inherited = Table(root / chain.COUNTS, study), Table(root / chain.INHERITED, study)
    cohort = _cohort(table)
    counts = {column: table.counts(column) for column in [*source_form.FEATURES, audits.FOLLOWUP]}
    for column, values in [
        (audits.BASELINE, cohort.baseline),
        ("word_count_observed", cohort.followup),
    ]:
        inherited.counts(column)
        inherited.require(column, values, f"the count in {table.path.name}")
    refitted = source_form.inherited_audit(pd.DataFrame({"id": table.ids, **counts}))
    inherited.require(SOURCE_FORM, refitted[SOURCE_FORM], "source-form CRPS")

    crps = {name: analysis.evaluate(plan, cohort, name)["crps"] for name in ("raw", "additive")}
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


def from_audit(path: Path, plan: Plan, study: Study) -> Inputs:
    """For shrinkage: the decomposition's audit, and nothing else."""
    audit = Table(path, study)
    cohort = _cohort(audit)
    crps = {name: analysis.evaluate(plan, cohort, name)["crps"] for name in ("raw", "additive")}
    for name, values in crps.items():
        audit.require(audits.crps_column(name), values, f"recomputed {name} CRPS")
    column = audits.crps_column("source_form")
    implied = crps["additive"] - audit.numbers(audits.ADDITIVE_GAP)
    audit.require(column, implied, f"additive CRPS minus {audits.ADDITIVE_GAP}", roundings=2)
    checks = [
        _cases_check(len(cohort)),
        Check("Raw and additive CRPS reproduce the stored values, case by case"),
        Check("The stored source-form CRPS equals additive CRPS minus their stored difference"),
    ]
    return Inputs(cohort, _stored(audit, column), checks)


def from_own_audit(path: Path, plan: Plan, study: Study) -> tuple[Cohort, analysis.Scores]:
    """For the sensitivity page: all of a plan's scores again, checked against its audit."""
    audit = Table(path, study)
    cohort = _cohort(audit)
    scores: dict[str, pd.DataFrame] = {
        n: analysis.evaluate(plan, cohort, n) for n in plan.forecasts if n != "source_form"
    }
    for name in plan.distributions:
        audit.require(audits.crps_column(name), scores[name]["crps"], f"recomputed {name} CRPS")
    return cohort, scores | {"source_form": _stored(audit, audits.crps_column("source_form"))}


def _stored(table: Table, column: str) -> pd.DataFrame:
    return pd.DataFrame({"crps": table.numbers(column)})


def _cohort(table: Table) -> Cohort:
    return Cohort(table.ids, table.counts(audits.BASELINE), table.counts(audits.FOLLOWUP))


def _cases_check(cases: int) -> Check:
    return Check(f"The {cases} ids are unique and in order; counts are whole and not negative")
