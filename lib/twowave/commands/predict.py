"""twowave predict"""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from msgspec.structs import replace

from twowave.commands import dispatch, file_options
from twowave.errors import Refusal
from twowave.plans.data import Data
from twowave.plans.plan import CohortPlan
from twowave.results.publishing import publish

if TYPE_CHECKING:
    from twowave.analysis.run import Run
    from twowave.cohorts.reader import Waves

HEADER = b"id,baseline,forecast,median,lower,upper,level"


def main(options: Namespace) -> int:
    if options.out and options.out.exists():
        _require_predictions(options)
    run = dispatch.opened(options.plan, {})

    import numpy as np

    from twowave.core.cases import Cases, as_columns
    from twowave.core.prediction import predictions
    from twowave.results import audits

    fitted = run.development or run
    name = _chosen(fitted, options)
    new = _read(fitted, name, options)
    known = ~np.isnan(new.baseline)
    for values in new.columns.values():
        known &= values != "" if values.dtype == object else ~np.isnan(values)
    if not known.any():
        raise Refusal(
            f"{options.file} holds no case with a baseline and every column that {name} uses."
        )
    x, rows = new.baseline[known], np.flatnonzero(known)
    columns = as_columns({key: values[known] for key, values in new.columns.items()}, None, len(x))
    targets = Cases(x, x * np.nan, fitted.cases.bounds, rows, columns)
    found, _ = predictions(fitted.cases, run.forecasts[name], targets, run.plan.level)
    table = found.set_axis(rows).reindex(range(len(known)))
    same = {"forecast": [name] * len(known)}, {"level": np.full(len(known), run.plan.level)}
    content = audits.dumps({"id": new.ids, "baseline": new.baseline, **same[0], **table, **same[1]})
    if options.out:
        publish({options.out: content}, private=[options.out])
    else:
        sys.stdout.buffer.write(content)
    return 0


def _require_predictions(options: Namespace) -> None:
    """Only earlier predictions may be replaced, and not while they are being read."""
    if options.file.exists() and options.out.samefile(options.file):
        raise Refusal(f"--out would replace {options.out}, which is an input.")
    with options.out.open("rb") as file:
        if file.readline(2 * len(HEADER)).strip() not in (HEADER, b"") or not options.out.is_file():
            raise Refusal(f"--out would replace {options.out}, which does not hold predictions.")


def _chosen(analysis: "Run", options: Namespace) -> str:
    plan = analysis.plan
    able = [name for name, forecast in analysis.forecasts.items() if forecast.refittable]
    usual = [
        name for name in (*plan.names, "linear") if name in able and name in analysis.distributions
    ]
    name = options.forecast or plan.predict or [*plan.names, *usual][-1]
    if name not in able:
        why = " Its model is not in the plan, which is all that predict reads." * (
            name in plan.names
        )
        raise Refusal(f"{options.plan} can predict with {', '.join(able)}; not {name!r}.{why}")
    return name


def _read(fitted: "Run", name: str, options: Namespace) -> "Waves":
    """The new cases, screened as the cohort was."""
    import numpy as np

    from twowave.analysis import soundness
    from twowave.cohorts import reader, screen
    from twowave.study.layouts import BASELINE, FOLLOWUP

    plan, x = fitted.plan, fitted.cohort.baseline
    data = (
        plan.data
        if isinstance(plan, CohortPlan)
        else Data(file="", id="id", baseline=BASELINE, followup=FOLLOWUP)
    )
    texts = [key for key, values in fitted.cohort.columns.items() if values.dtype == object]
    data = file_options.for_new_cases(replace(data, categories=texts), options)
    used = [entry for entry in plan.named if entry.name == name]
    columns, supplied = (
        [c for e in used for c in e.columns],
        [e.prediction for e in used if e.prediction],
    )
    new = reader.read_new(options.file, data, columns, supplied)
    screen.require_no_codes(new, among=x)
    soundness.admit(new, plan)
    numeric = {"baseline": (new.baseline, x)} | {
        key: (values, fitted.cohort.columns[key])
        for key, values in new.columns.items()
        if values.dtype != object and key not in (entry.by for entry in used)
    }
    for key, (values, known) in {} if options.extrapolate else numeric.items():
        far = (values < known.min() - np.ptp(known)) | (values > known.max() + np.ptp(known))
        for person in np.flatnonzero(far).tolist():
            if f"{values[person]:.15g}" not in data.keep:
                raise Refusal(
                    f"{new.where(key, person)} is {values[person]:.15g}, far outside the "
                    f"cohort's values of {known.min():.15g} to {known.max():.15g}. Is it in "
                    "another unit, or mistyped? If it is meant, add --extrapolate."
                )
    return new
