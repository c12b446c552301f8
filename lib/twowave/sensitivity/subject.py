"""What the sensitivity page studies: a run that has passed the same guards as its report."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from twowave.analysis.run import Run
from twowave.core.forecasts.unfitted import Custom, Stored
from twowave.core.protocol import Forecast
from twowave.plans import locks
from twowave.results.result import Result, read_result

PARAMETERS = ("plan_file", "plan_sha256", "seed", "resamples", "out", "earlier_verdicts")
# About how many forecast values or bootstrap draws one question may cost.
BUDGET = 400_000_000


def generator(run: Run, question: int) -> np.random.RandomState:
    """A stream for each question. NumPy keeps this generator the same in every version."""
    return np.random.RandomState([question, abs(run.seed) % 2**32])


def unit_name(run: Run) -> str:
    return "cluster" if run.cohort.clusters else "case"


def with_stored_models(run: Run, home: Path) -> Run:
    """A model from the plan's own notebook is not run here. Its scores come from the audit."""
    names = [name for name, forecast in run.forecasts.items() if isinstance(forecast, Custom)]
    if not names:
        return run
    fresh = run.provenance.out / run.plan.name if run.provenance.out else None
    stored = read_result(fresh if fresh and fresh.exists() else home / "rendered" / run.plan.name)
    remedy, audit = "Run the plan again first.", stored.folder / "audit.csv"
    for name, sha in {
        "plan": run.provenance.lock.plan_sha256,
        **run.provenance.lock.input_sha256,
    }.items():
        locks.require(f"The {name} behind {audit}", sha, stored.hashes.get(name), remedy)
    locks.require(audit, locks.file_sha256(audit), stored.hashes.get("audit.csv"), remedy)
    forecasts: dict[str, Forecast] = dict(run.forecasts)
    for name in names:
        scores = ("crps", "median", "absolute_error", "covered", "width", "interval_score")
        table = {score: stored.audit[f"{name}_{score}"].to_numpy() for score in scores}
        forecasts[name] = Stored(name, (stored.forecasts or {})[name], table)
    return replace(run, forecasts=forecasts)


def finish(run: Run, **answers: Any) -> Result:
    """The page's result.json, which has no verdict of its own."""
    extra = {"exploratory": True, "contrast": msgspec.to_builtins(run.figures.primary), **answers}
    result = run.record({}, extra, title="How much can the verdict bear?")
    run.provenance.store(run.provenance.sensitivity, result, {})
    return result
