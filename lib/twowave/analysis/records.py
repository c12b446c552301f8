"""The content of result.json."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from twowave.analysis import describe as analysis
from twowave.cohorts.cohort import Cohort
from twowave.plans import locks
from twowave.plans.documents import FORMAT_VERSION
from twowave.plans.plan import Plan

STUDY_DECIMALS = 6


@dataclass(frozen=True)
class Check:
    """A line of the panel. A check that fails stops the run, unless an amendment replaces it."""

    name: str
    status: str = "passed"
    sha256: str = ""
    note: str = ""

    @classmethod
    def of(cls, ran: bool, name: str, sha256: str = "", *, unless: str) -> "Check":
        return cls(name, "passed", sha256) if ran else cls(name, "not run", sha256, unless)


def figures(
    plan: Plan,
    cohort: Cohort,
    scores: analysis.Scores,
    contrasts: analysis.Contrasts,
    extra: Mapping[str, Any],
) -> dict[str, Any]:
    """Everything that was computed, as opposed to where it came from."""
    found = {
        "cases": len(cohort),
        "verdict": contrasts[plan.primary].verdict,
        "methods": analysis.means(scores),
        "contrasts": analysis.contrast_records(contrasts),
        "cohort": analysis.describe(plan, cohort),
        **extra,
    }
    return stored(plan, found)


def stored(plan: Plan, content: Any) -> Any:
    """`content` with the digits that the plan stores: six decimals for the study, or else all."""
    if isinstance(content, dict):
        return {key: stored(plan, value) for key, value in content.items()}
    if isinstance(content, list):
        return [stored(plan, value) for value in content]
    if isinstance(content, float):
        return (round(float(content), STUDY_DECIMALS) if plan.study else float(content)) + 0.0
    return content


def figures_sha256(found: Mapping[str, Any]) -> str:
    return locks.sha256(json.dumps(found, sort_keys=True))


def heading(plan: Plan) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "plan": plan.name, "title": plan.title}


def dumps(result: Mapping[str, Any]) -> str:
    return json.dumps(result, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
