"""From a plan's words to the core's objects: its forecasts, and its cohort as cases."""

import inspect
from collections.abc import Mapping
from typing import get_type_hints

import msgspec

from twowave.cohorts.cohort import Cohort
from twowave.core import KINDS, Bounds, Cases, Custom, Forecast, Pair, gather
from twowave.errors import Refusal, suggest
from twowave.plans import documents
from twowave.plans.plan import Named, Plan

# What everyone takes these to mean, so that no plan may give them to another forecast.
RESERVED = ("raw", "additive", "linear", "unchanged")


def forecasts(plan: Plan, given: Mapping[str, Forecast] | None = None) -> dict[str, Forecast]:
    """Each of the plan's forecasts, by name. `given` are those that come from elsewhere."""
    known = given or {}
    found = {
        name: known[name] if name in known else _built(plan, entry)
        for name, entry in zip(plan.names, plan.forecasts, strict=True)
    }
    for c in plan.contrasts:
        Pair(found[c.first], found[c.second], c.score)  # which refuses a score that either lacks
    return found


def cases(plan: Plan, cohort: Cohort) -> Cases:
    return gather(
        cohort.baseline,
        cohort.followup,
        Bounds(**plan.bounds_and_scale),
        columns=cohort.columns,
        clusters=cohort.clusters,
        hold_out=plan.hold_out,
        folds=plan.folds,
        seed=plan.seed,
    )


def _built(plan: Plan, entry: str | Named) -> Forecast:
    if isinstance(entry, str):
        return _of_kind(plan, entry, {})
    if entry.name in RESERVED:
        raise Refusal(f"{entry.name} is a built-in forecast, so give yours another name.")
    if entry.custom:
        return Custom(entry.name, entry.covariates)
    keys = msgspec.to_builtins(entry)
    if "slope" in keys:
        keys["slope"] = float(entry.slope)
    forecast = _of_kind(plan, entry.kind, {k: keys[k] for k in keys.keys() - {"name", "kind"}})
    forecast.name = entry.name
    return forecast


def _of_kind(plan: Plan, kind: str, keys: dict[str, object]) -> Forecast:
    if kind not in KINDS:
        raise Refusal(
            f"There is no forecast called {kind!r}.{suggest(kind, KINDS)} Use "
            f"{', '.join(KINDS)}, or spell one out, as in {{name: half, slope: 0.5}}."
        )
    make, shared = KINDS[kind], plan.ordinal if kind == "ordinal" else {}
    known = inspect.signature(make).parameters
    if unknown := {*keys, *shared} - {*known}:
        key = min(unknown)
        raise Refusal(f"A forecast of the kind {kind} takes no {key}.{suggest(key, known)}")
    for key, text in shared.items():  # a plan holds them as text
        wanted = get_type_hints(make.__init__)[key]
        keys[key] = documents.convert(text, wanted, f"{kind}.{key}")
    return make(**keys)
