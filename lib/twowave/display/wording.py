"""Plain names and sentences that more than one output uses."""

from collections.abc import Mapping, Sequence
from typing import Any

from twowave.plans.plan import Plan

METHODS = {
    "raw": "raw",
    "additive": "additive",
    "linear": "linear",
    "source_form": "source form",
    "unchanged": "unchanged",
}
MEANINGS = {
    "raw": "ignores the baseline",
    "additive": "carries the baseline over in full",
    "linear": "carries over a fitted share of the baseline",
    "source_form": "favours cases whose text has a similar form",
    "unchanged": "repeats the baseline",
}
ACTIONS = {
    "raw": "ignoring the baseline",
    "additive": "carrying the baseline over in full",
    "linear": "carrying over a fitted share of the baseline",
    "source_form": "favouring cases whose text has a similar form",
    "unchanged": "repeating the baseline",
}
SCORES = {"crps": "CRPS", "absolute_error": "absolute error", "interval_score": "interval score"}

CREDIT = (
    "Data: You Can Predict Future Selves with AI (or Without AI), by Dr. Jason Jeffrey Jones, "
    "https://github.com/jasonjeffreyjones/predict-future-selves, under CC BY-NC-SA 4.0. "
    "The text was reduced to counts; tables and audits carry the same licence."
)


def contrast(first: str, second: str) -> str:
    return f"{METHODS[first]} − {METHODS[second]}"


def by_score(contrasts: Sequence[Mapping[str, Any]]) -> list[list[Mapping[str, Any]]]:
    """Contrasts in groups that can share an axis."""
    groups = ([c for c in contrasts if c["score"] == score] for score in SCORES)
    return [group for group in groups if group]


def winner(verdict: str, first: str, second: str) -> str | None:
    return {"first_better": first, "second_better": second}.get(verdict)


def headline(verdict: str, first: str, second: str) -> str:
    better = winner(verdict, first, second)
    return f"{METHODS[better].capitalize()} is better" if better else "Not separated"


def conclusion(plan: Plan, verdict: str) -> str:
    """The plan's own sentence for a verdict, or a plain one where it has none."""
    if plan.rules:
        return getattr(plan.rules, verdict)
    first, second = ACTIONS[plan.primary.first], ACTIONS[plan.primary.second]
    if verdict == "not_separated":
        return (
            f"This analysis cannot tell whether {second} is better or worse than {first}. "
            "That is not evidence that they are equally good."
        )
    better, worse = (first, second) if verdict == "first_better" else (second, first)
    return f"In this cohort, {better} forecasts better than {worse}."
