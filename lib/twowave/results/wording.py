"""Plain names and sentences that more than one output uses."""

from twowave.plans.plan import Plan

SCORES = {"crps": "CRPS", "absolute_error": "absolute error", "interval_score": "interval score"}


def label(forecast: str) -> str:
    return forecast.replace("_", " ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def contrast(first: str, second: str) -> str:
    return f"{label(first)} − {label(second)}"


def third(name: str) -> str:
    """The cases in one part of the baseline."""
    return f"the {name} third" if name.isalpha() else f"those with a baseline of {name}"


def winner(verdict: str, first: str, second: str) -> str | None:
    return {"first_better": first, "second_better": second}.get(verdict)


def headline(verdict: str, first: str, second: str) -> str:
    better = winner(verdict, first, second)
    return f"{capital(label(better))} is better" if better else "Not separated"


def conclusion(plan: Plan, verdict: str, *, ruled_out: bool = False) -> str:
    """The plan's own sentence for a verdict, or a plain one where it has none."""
    if plan.rules:
        return getattr(plan.rules, verdict)
    first, second = label(plan.primary.first), label(plan.primary.second)
    if verdict == "not_separated":
        unsure = (
            f"This analysis cannot tell whether the {second} forecast is better or worse than the "
            f"{first} forecast."
        )
        return unsure if ruled_out else f"{unsure} That is not evidence that they are equally good."
    better, worse = (first, second) if verdict == "first_better" else (second, first)
    return f"In this cohort, the {better} forecast does better than the {worse} forecast."
