"""From a plan's words to the core's objects: its forecasts, and its cohort as cases."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from numpy.typing import ArrayLike

from twowave.cohorts.cohort import Cohort
from twowave.core.bounds import Bounds
from twowave.core.cases import Cases, gather
from twowave.core.forecasts import KINDS
from twowave.core.forecasts.linear import Linear
from twowave.core.protocol import Forecast
from twowave.errors import Refusal, listing, suggest
from twowave.plans.plan import Named, Plan


class Custom(Forecast):
    """A plan's place for a model that its notebook supplies."""

    refittable = False  # nothing is known of what one fit costs

    def __init__(self, entry: Named) -> None:
        self.name, self.columns = entry.name, entry.columns
        self.model: Forecast | None = None

    def supply(self, model: Forecast) -> None:
        self.model, self.description = model, model.description

    def prepare(self, cases: Cases) -> Cases:
        return replace(cases, columns={name: cases.columns[name] for name in self.columns})

    def fit(self, cases: Cases) -> Callable[[Cases], ArrayLike]:
        if self.model is None:
            raise Refusal(
                f"The model behind {self.name} lives in the plan's notebook, which must supply it "
                f"before anything is scored: run.use({self.name}=YourForecast())"
            )
        return self.model.fit(cases)


def forecasts(plan: Plan, given: Mapping[str, Forecast] | None = None) -> dict[str, Forecast]:
    """Each of the plan's forecasts, by name. `given` are those that come from elsewhere."""
    known = given or {}
    found = {
        name: known[name] if name in known else _built(entry)
        for name, entry in zip(plan.names, plan.forecasts, strict=True)
    }
    for contrast in plan.contrasts:
        for name in (contrast.first, contrast.second):
            if contrast.score not in found[name].scores:
                raise Refusal(
                    f"{name} has no {contrast.score}, only {listing(found[name].scores)}."
                )
    return found


def cases(plan: Plan, cohort: Cohort) -> Cases:
    return gather(
        cohort.baseline,
        cohort.followup,
        Bounds(**plan.bounds_and_scale),
        columns=cohort.columns,
        clusters=cohort.clusters,
        hold_out=plan.hold_out if cohort.clusters else "case",
        folds=plan.folds,
        seed=plan.seed,
    )


def _built(entry: str | Named) -> Forecast:
    if isinstance(entry, str):
        if entry not in KINDS:
            raise Refusal(
                f"There is no forecast called {entry!r}.{suggest(entry, KINDS)} Use "
                f"{', '.join(KINDS)}, or spell one out, as in {{name: half, slope: 0.5}}."
            )
        return KINDS[entry]()
    if entry.name in KINDS:
        raise Refusal(f"{entry.name} is a built-in forecast, so give yours another name.")
    if entry.custom:
        return Custom(entry)
    return Linear(
        entry.slope if entry.slope == "fitted" else float(entry.slope),
        entry.covariates,
        entry.by,
        entry.spread,
        prediction=entry.prediction,
        scale=entry.scale,
        offset=entry.offset,
        name=entry.name,
    )
