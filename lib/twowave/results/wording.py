"""Plain names and sentences that more than one output uses."""

from collections.abc import Sequence
from typing import Any

from twowave.errors import listing
from twowave.plans.plan import Labels, Plan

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


def title(labels: Labels) -> str:
    return f"Forecasting {labels.followup} from {labels.baseline}"


def question(labels: Labels, known: Sequence[str]) -> str:
    once = f", once {listing(known)} {'are' if known[1:] else 'is'} known" if known else ""
    return f"Does knowing {labels.baseline} help to forecast {labels.followup}{once}?"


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


def change(key: str, old: Any, new: Any) -> str:
    """What an amendment did to one key of a plan."""
    if key == "primary contrast":
        return f"The primary contrast was {_contrast(old)}, and is now {_contrast(new)}."
    if key != "secondary contrasts":
        return f"The plan's {key} was {_setting(old)}, and is now {_setting(new)}."
    sides = {"added": (new or [], old or []), "dropped": (old or [], new or [])}
    moved = {how: [_contrast(c) for c in a if c not in b] for how, (a, b) in sides.items()}
    said = [
        f"Secondary contrasts {how}: {listing(found)}." for how, found in moved.items() if found
    ]
    return " ".join(said) or "The secondary contrasts changed order."


def _contrast(stored: str) -> str:
    pair, _, score = stored.rpartition(" in ")
    return f"{label(pair)} in {SCORES.get(score, score)}"


def _setting(value: Any) -> str:
    if isinstance(value, dict):
        return f"({'; '.join(f'{key} {_setting(part)}' for key, part in value.items())})"
    if isinstance(value, list):
        return ", ".join(map(_setting, value))
    return "not set" if value is None else f"“{value}”"
