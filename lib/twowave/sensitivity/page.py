"""How the sensitivity page begins, speaks and ends."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from twowave.analysis import findings
from twowave.analysis.run import Run
from twowave.core import SCORES, Stored
from twowave.display import text
from twowave.plans import locks
from twowave.results.result import Result, read_result

PARAMETERS = ("plan_file", "plan_sha256", "seed", "resamples", "out", "earlier_verdicts")
prose = partial(text.macro, Path(__file__).with_name("answers.html.j2"))


def with_stored_models(run: Run, home: Path) -> Run:
    """A model from the plan's own notebook is not run here. Its scores come from the audit."""
    if not (names := [entry.name for entry in run.plan.named if entry.custom]):
        return run
    fresh = run.provenance.out and run.provenance.out / run.plan.name
    stored = read_result(fresh if fresh and fresh.exists() else home / "rendered" / run.plan.name)
    remedy, audit = "Run the plan again first.", stored.folder / "audit.csv"
    for name, sha in run.provenance.hashes.items():
        locks.require(f"The {name} behind {audit}", sha, stored.hashes.get(name), remedy)
    locks.require(audit, locks.file_sha256(audit), stored.hashes.get("audit.csv"), remedy)
    forecasts = dict(run.forecasts)
    for name in names:
        scores = ("median", "covered", "width", *SCORES)
        table = {k: stored.audit[f"{name}_{k}"].to_numpy() for k in scores}
        forecasts[name] = Stored(name, (stored.forecasts or {})[name], table)
    return replace(run, forecasts=forecasts)


def finish(run: Run, **answers: Any) -> Result:
    """The page's result.json, which has no verdict of its own."""
    extra = {"exploratory": True, "contrast": run.figures.primary, **answers}
    result = findings.record(run, {}, extra, title="How much can the verdict bear?")
    run.provenance.store(run.provenance.sensitivity, result, {})
    return result
