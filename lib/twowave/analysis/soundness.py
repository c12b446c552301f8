"""Reading a plan's cohorts, and refusing those that it cannot be carried out on."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from twowave.analysis import forecasting
from twowave.cohorts import cohort as cohorts
from twowave.cohorts import reader
from twowave.cohorts.cohort import Cohort
from twowave.cohorts.reader import Waves
from twowave.core.arguments import Floats
from twowave.core.bounds import Bounds
from twowave.core.cases import Cases
from twowave.core.evaluation import Evaluation
from twowave.core.fits.least_squares import LeastSquares
from twowave.errors import Refusal, listing
from twowave.plans.data import Data
from twowave.plans.plan import CohortPlan, Plan

# No honest covariate leaves this little of what the baseline cannot explain.
TOO_GOOD = 1e-3


def read(folder: Path, plan: Plan, data: Data) -> Waves:
    waves = reader.read(folder, data, plan.columns, plan.predictions)
    admit(waves, plan)
    return waves


def read_all(folder: Path, plan: CohortPlan) -> dict[str, Cohort]:
    """Each cohort of a plan whose outcomes are all in."""
    return {k: cohorts.complete(read(folder, plan, data)) for k, data in plan.cohorts.items()}


def admit(waves: Waves, plan: Plan) -> None:
    """Every value must be within the plan's bounds, and on the scale of each forecast."""
    bounds = Bounds(**plan.bounds_and_scale)
    scaled = {entry.name: bounds.rescaled(entry.scale, entry.offset) for entry in plan.named}
    for each in dict.fromkeys([bounds, *scaled.values()]):
        for role in ("baseline", "followup"):
            each.admit(getattr(waves, role), partial(waves.where, role))
    for entry in plan.named:
        if entry.prediction in waves.columns:
            column = str(entry.prediction)
            name = partial(waves.where, column)
            scaled[entry.name].admit(waves.columns[column], name, limits=False)


def require_sound(plan: Plan, found: Mapping[str, Cohort]) -> None:
    """What a run would refuse later, or must never score. No forecast is scored."""
    forecasts = forecasting.forecasts(plan)
    cases = {key: forecasting.cases(plan, cohort) for key, cohort in found.items()}
    for each in cases.values():
        _refuse_disguise(each)
    if "data" not in cases:
        return
    for forecast in forecasts.values():
        forecast.check(forecast.prepare(cases["data"]))
        if "validation" in cases:
            Evaluation(cases["validation"], fitted_to=cases["data"]).prepared(forecast)
    if "validation" in found:
        _refuse_overlap(found["data"], found["validation"])


def _refuse_disguise(cases: Cases) -> None:
    """A change score, a copy in another unit, a ratio: anything that gives the follow-up away."""
    x, y = cases.baseline, cases.followup
    numbers = {k: c for k, c in cases.columns.items() if not isinstance(c, pd.Categorical)}
    sample = np.unique(np.linspace(0, len(x) - 1, 5000).astype(int))
    x, y, numbers = x[sample], y[sample], {name: c[sample] for name, c in numbers.items()}
    with np.errstate(all="ignore"):
        ratio = np.where(np.isfinite(y / x), y / x, np.nan)
    for name, column in numbers.items():
        targets = [target for target in (y, y - x, ratio) if not np.isnan(target).any()]
        # Ranks catch any rising or falling function. On few cases they can agree by chance.
        if len(x) >= 15 and any(
            _gives_away([_ranks(x)], [_ranks(column)], _ranks(t)) for t in targets
        ):
            _refuse_leak([name])
    for names in [*([name] for name in numbers), list(numbers)]:
        if _gives_away([x], [numbers[name] for name in names], y):
            _refuse_leak(names)


def _gives_away(honest: list[Floats], suspect: list[Floats], target: Floats) -> bool:
    if not 0 < len(suspect) < len(target) - 6:
        return False
    before, after = (
        np.square(LeastSquares(np.array(terms), target).errors).sum()
        for terms in (honest, honest + suspect)
    )
    return bool(
        before > 1e-12 * np.square(target - target.mean()).sum() and after < TOO_GOOD * before
    )


def _ranks(values: Floats) -> Floats:
    return np.asarray(pd.Series(values).rank(), np.float64)


def _refuse_leak(names: list[str]) -> None:
    raise Refusal(
        f"With the baseline, {listing(map(repr, names))} all but gives the follow-up away, as a "
        "change score or a copy would. A forecast may use only what was known at baseline."
    )


def _refuse_overlap(first: Cohort, second: Cohort) -> None:
    """The same people may come back, but not with outcomes that were fitted to."""
    earlier = set(zip(first.ids, first.baseline, first.followup, strict=True))
    later = zip(second.ids, second.baseline, second.followup, strict=True)
    shared, same = len(set(first.ids) & set(second.ids)), sum(case in earlier for case in later)
    if same == shared >= 5:
        raise Refusal(
            f"{same:,} cases of the validation cohort are also, with the same two values, among "
            "those that the forecasts are fitted to. Part the two with `where`, or by their waves."
        )
