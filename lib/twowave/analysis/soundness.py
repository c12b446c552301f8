"""Reading a plan's cohorts, and refusing those that it cannot be carried out on."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from twowave.analysis import forecasting
from twowave.cohorts import reader, screen
from twowave.cohorts.cohort import Cohort, Waves, complete
from twowave.core import Bounds, Cases, Evaluation, Floats
from twowave.core.fits.least_squares import LeastSquares
from twowave.errors import Refusal, listing
from twowave.plans import guards
from twowave.plans.data import Data
from twowave.plans.locks import Lock
from twowave.plans.plan import CohortPlan, Plan

# No honest covariate leaves this little of what the baseline cannot explain.
TOO_GOOD = 1e-3


def read(folder: Path, plan: Plan, data: Data) -> Waves:
    waves = reader.read(folder, data, plan.columns, plan.predictions)
    admit(waves, plan)
    return waves


def read_all(folder: Path, plan: CohortPlan) -> dict[str, Cohort]:
    """Each cohort of a plan whose outcomes are all in."""
    return {k: complete(read(folder, plan, data)) for k, data in plan.cohorts.items()}


def read_so_far(folder: Path, plan: CohortPlan) -> dict[str, Waves]:
    """Each cohort that has a file yet, if it is fit to be locked."""
    found = {}
    for key, data in plan.cohorts.items():
        if guards.has_come(data, folder):
            found[key] = read(folder, plan, data)
            screen.require_no_codes(found[key])
    require_sound(plan, found)
    return found


def awaited(plan: CohortPlan, waves: Mapping[str, Waves]) -> list[str]:
    """The cohorts that have no outcomes yet."""
    return [k for k in plan.cohorts if k not in waves or np.isnan(waves[k].followup).all()]


def wild(plan: Plan, waves: Waves) -> list[str]:
    return screen.wild(waves, plan.offset if plan.scale == "log" else None)


def cautions(file: Path, plan: CohortPlan, lock: Lock, found: Mapping[str, Cohort]) -> list[str]:
    """What a lock let through that could move the verdict."""
    said = [_overlap(found["data"], found["validation"])] if "validation" in found else []
    if names := [*lock.history.unpinned, *guards.unpinned(file, plan, lock)]:
        said.append(
            f"The notebook uses {listing(names)}, which was left unpinned when the plan was first "
            "locked. A change there could have moved the verdict with no amendment."
        )
    if lock.history.reordered:
        said.append(
            "The outcomes came with the rows in another order than was locked. That draws other "
            "resamples, as another seed would, and so could move a verdict that is on the edge."
        )
    return [caution for caution in said if caution]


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


def require_sound(plan: CohortPlan, waves: Mapping[str, Waves]) -> None:
    """What a run would refuse later, or must never score. No forecast is scored."""
    found = {k: complete(w) for k, w in waves.items() if k not in awaited(plan, waves)}
    forecasts = forecasting.forecasts(plan)
    cases = {key: forecasting.cases(plan, cohort) for key, cohort in found.items()}
    for each in cases.values():
        if names := _disguised(each):
            raise Refusal(
                f"With the baseline, {listing(map(repr, names))} all but gives the follow-up away, "
                "as a change score or a copy would. A forecast may use only what was known at "
                "baseline."
            )
    if "data" not in cases:
        return
    for forecast in forecasts.values():
        forecast.check(forecast.prepare(cases["data"]))
        if "validation" in cases:
            Evaluation(cases["validation"], fitted_to=cases["data"]).prepared(forecast)
    if "validation" in found and (overlap := _overlap(found["data"], found["validation"])):
        raise Refusal(f"{overlap} Part the two with `where`, or by their waves.")


def _disguised(cases: Cases) -> list[str]:
    """A change score, a copy in another unit, a ratio: anything that gives the follow-up away."""
    x, y = cases.baseline, cases.followup
    numbers = {k: c for k, c in cases.columns.items() if not isinstance(c, pd.Categorical)}
    sample = np.unique(np.linspace(0, len(x) - 1, 5000).astype(int))
    x, y, numbers = x[sample], y[sample], {name: c[sample] for name, c in numbers.items()}
    with np.errstate(all="ignore"):
        ratio = np.where(np.isfinite(y / x), y / x, np.nan)
    targets = [_ranks(target) for target in (y, y - x, ratio) if not np.isnan(target).any()]
    # Ranks catch any rising or falling function. On few cases they can agree by chance.
    for name, column in numbers.items():
        if len(x) >= 15 and any(_gives_away([_ranks(x)], [_ranks(column)], t) for t in targets):
            return [name]
    for names in [*([name] for name in numbers), list(numbers)]:
        if _gives_away([x], [numbers[name] for name in names], y):
            return names
    return []


def _gives_away(honest: list[Floats], suspect: list[Floats], target: Floats) -> bool:
    if not 0 < len(suspect) < len(target) - 6:
        return False
    before, after = (
        np.square(LeastSquares(np.array(terms), target).errors).sum()
        for terms in (honest, honest + suspect)
    )
    unexplained = before > 1e-12 * np.square(target - target.mean()).sum()
    return bool(unexplained and after < TOO_GOOD * before)


def _ranks(values: Floats) -> Floats:
    return np.asarray(pd.Series(values).rank(), np.float64)


def _overlap(first: Cohort, second: Cohort) -> str:
    """The same people may come back, but not with outcomes that were fitted to."""
    xs = _as_coarse(first.baseline, second.baseline)
    ys = _as_coarse(first.followup, second.followup)
    one, other = (list(zip(x, y, strict=True)) for x, y in zip(xs, ys, strict=True))
    by_id = dict(zip(first.ids, one, strict=True))
    shared = [(by_id[k], pair) for k, pair in zip(second.ids, other, strict=True) if k in by_id]
    smaller, larger = map(Counter, sorted([one, other], key=len))
    if _same_people(shared, smaller + larger):
        repeated = sum(was == now for was, now in shared)
    elif _copied(smaller, larger):
        repeated = (smaller & larger).total()
    else:
        return ""
    return (
        f"{repeated:,} cases of the validation cohort are repeated, with the same two values, "
        "among those that the forecasts are fitted to."
    )


def _as_coarse(*waves: Floats) -> list[list[float]]:
    """Each to the digits of the coarser, since a copy may have been saved with fewer."""
    for decimals in range(8):
        if any(np.allclose(wave, wave.round(decimals), rtol=1e-7, atol=0) for wave in waves):
            return [wave.round(decimals).astype(np.float32).tolist() for wave in waves]
    return [wave.astype(np.float32).tolist() for wave in waves]


def _same_people(shared: list[tuple[tuple, tuple]], every: Counter) -> bool:
    """Whether an id keeps its pair of values far more often than it would if ids were shuffled."""
    chance = np.array([every[was] for was, _ in shared]) / every.total()
    same = np.array([was == now for was, now in shared], bool)
    moved = np.array([was[0] != was[1] for was, _ in shared], bool)  # a stable trait does repeat
    nearly_all = (1 - chance).sum() >= max(4, 20 * (~same).sum())
    many = same[moved].sum() > max(4, moved.sum() / 4, 10 * chance[moved].sum())
    return bool(nearly_all or many)


def _copied(smaller: Counter, larger: Counter) -> bool:
    """Whether two cohorts' pairs of values agree past all chance, whatever their ids."""
    # The pairs seen twice in one cohort say how many seen once should recur by chance in another.
    changed = {pair: count for pair, count in larger.items() if pair[0] != pair[1]}
    recurring = sum(count == 1 and pair in smaller for pair, count in changed.items())
    twice = sum(count == 2 for count in changed.values())
    expected = 2 * (twice + 1) * smaller.total() / larger.total()
    # On a short scale every pair recurs, but its two counts differ by about their root.
    unmatched = (larger - smaller).total()
    usual = sum(np.sqrt(count / np.pi) for count in larger.values())
    if len(larger) >= 12 and unmatched <= usual / 8:
        return True
    return len(larger) > larger.total() / 4 and recurring > 4 + 2 * expected + 3 * expected**0.5
