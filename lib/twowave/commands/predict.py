"""twowave predict"""

import os
import pickle
import sys
import tempfile
import warnings
from argparse import Namespace
from copy import replace
from pathlib import Path

import numpy as np
from msgspec.structs import asdict

from twowave.analysis import soundness
from twowave.analysis.run import Run
from twowave.cohorts import reader, screen
from twowave.cohorts.cohort import Waves
from twowave.commands import arguments
from twowave.core import Cases, as_columns, predictions
from twowave.errors import Refusal, listing
from twowave.plans import documents
from twowave.plans.data import READING, ROWS, Data
from twowave.results import audits
from twowave.results.publishing import publish
from twowave.results.result import read_if_there
from twowave.running import jobs, launch
from twowave.study import start
from twowave.study.layouts import BASELINE, FOLLOWUP
lazy from twowave.running import batch

HEADER = "id,baseline,forecast,median,lower,upper,level"
_STUDY = Data(file="", id="id", baseline=BASELINE, followup=FOLLOWUP)


def main(options: Namespace) -> int:
    if options.out and options.out.exists():
        _require_predictions(options)
    run = start.any_run(options.plan, {})
    own = [entry.name for entry in run.plan.named if entry.custom]
    name = _chosen(run, options, own)
    if name in (None, *own):
        content = _by_the_notebook(run, name, options)
    else:
        content = table(run, name, options)
    if options.out:
        publish({options.out: content}, private=[options.out])
    else:
        sys.stdout.buffer.write(content)
    return 0


def table(run: Run, name: str | None, options: Namespace) -> bytes:
    """The predictions as CSV. With no `name`, by the best of all the plan's forecasts."""
    fitted, name = run.development or run, name or run.best(run.distributions)
    new = _read(fitted, name, options)
    rows = np.flatnonzero(new.complete)
    if not len(rows):
        needed = f"a baseline and every column that {name} uses"
        raise Refusal(f"{options.file} holds no case with {needed}.")
    x = new.baseline[rows]
    columns = as_columns({key: values[rows] for key, values in new.columns.items()}, None, len(x))
    targets = Cases(x, x * np.nan, fitted.cases.bounds, rows, columns)
    with warnings.catch_warnings(record=True, action="default") as caught:
        forecast, level = run.forecasts[name], run.plan.level
        found, level = predictions(fitted.cases, forecast, targets, level, options.above)
    for warning in caught:
        _say(str(warning.message))
    found = found.set_axis(rows).reindex(range(len(new.ids)))
    found = found.assign(id=new.ids, baseline=new.baseline, forecast=name, level=level)
    return audits.dumps({key: found[key].to_numpy() for key in [*HEADER.split(","), *found]})


def _chosen(run: Run, options: Namespace, own: list[str]) -> str | None:
    """None if it takes the notebook's own models to tell which is best."""
    plan, name = run.plan, options.forecast or run.plan.predict
    able = [key for key, forecast in run.forecasts.items() if forecast.stored is None]
    if name != "best" or name in plan.names:
        if (name := name or run.predicts()) not in able:
            raise Refusal(f"{options.plan} can predict with {', '.join(able)}; not {name!r}.")
        return name
    # The last result knows the scores, if it is this lock's.
    stored = read_if_there(options.plan.parent / "rendered" / plan.name)
    if stored and not run.provenance.hashes.items() <= stored.hashes.items():
        stored = None
    if own and options.trust:
        return stored.extra.get("predict") if stored and plan.predict == "best" else None
    among = [key for key in run.distributions if key not in own]
    if own and among:
        _say(f"best passes over {listing(own)}, whose code runs only with --trust.")
    return run.best(among, stored.means if stored else None) if among else able[-1]


def _by_the_notebook(run: Run, name: str | None, options: Namespace) -> bytes:
    """`table`, in a kernel in which the plan's notebook has supplied its models."""
    notebook = options.plan.with_name(getattr(run.plan, "notebook", ""))
    jobs.require_trust(notebook, options.trust)
    options.file = options.file.absolute()
    with tempfile.TemporaryDirectory(prefix="twowave-") as scratch:
        (file := Path(scratch, "exchange")).write_bytes(pickle.dumps((name, options)))
        source = f"from {__name__} import _answer\n_answer(run, {str(file)!r})"
        batch.run_models(notebook, {"plan_file": str(options.plan.absolute())}, source)
        return file.read_bytes()


def _answer(run: Run, file: str) -> None:
    name, options = pickle.loads(Path(file).read_bytes())
    os.environ[launch.NEW_CASES] = os.path.abspath(options.file)
    Path(file).write_bytes(table(run, name, options))


def _require_predictions(options: Namespace) -> None:
    """Only earlier predictions may be replaced, and not while they are being read."""
    if options.file.exists() and options.out.samefile(options.file):
        raise Refusal(f"--out would replace {options.out}, which is an input.")
    with options.out.open("rb") as file:
        first = file.readline(1000).strip().partition(b",p_")[0]
    if first not in (HEADER.encode(), b"") or not options.out.is_file():
        raise Refusal(f"--out would replace {options.out}, which does not hold predictions.")


def _read(fitted: Run, name: str, options: Namespace) -> Waves:
    """The new cases, screened as the cohort was."""
    plan, cohort = fitted.plan, fitted.cohort
    texts = [key for key, values in cohort.columns.items() if values.dtype == object]
    data = replace(getattr(plan, "data", _STUDY), categories=texts)
    data = for_new_cases(data, options)
    entry = next((entry for entry in plan.named if entry.name == name), None)
    supplied = [entry.prediction] if entry and entry.prediction else []
    new = reader.read_new(options.file, data, entry.columns if entry else [], supplied)
    screen.require_no_codes(new, among=cohort.baseline)
    soundness.admit(new, plan)
    if not options.extrapolate:
        _require_near(new, "baseline", new.baseline, cohort.baseline)
        for key in new.columns.keys() - {*texts, entry and entry.by}:
            _require_near(new, key, new.columns[key], cohort.columns[key])
    return new


def for_new_cases(data: Data, options: Namespace) -> Data:
    """A plan's columns and codes, for new cases, whose file may be saved in quite another way."""
    given = arguments.settings(options)
    plan = {key: value for key, value in asdict(data).items() if key not in (*READING, *ROWS)}
    for key in given.keys() & {"missing", "keep", "numbers"}:
        given[key] = [*plan[key], *given[key]]
    for key in given.keys() & {"where", "columns", "answers"}:
        given[key] = plan[key] | given[key]
    if data.two_tables or given.keys() & {"baseline", "wave"}:
        plan |= {"followup": "", "followup_file": None}
    return documents.convert(plan | given, Data, "The options")


def _require_near(new: Waves, key: str, values: np.ndarray, known: np.ndarray) -> None:
    far = (values < known.min() - np.ptp(known)) | (values > known.max() + np.ptp(known))
    for person in np.flatnonzero(far).tolist():
        if f"{values[person]:.15g}" not in new.data.keep:
            raise Refusal(
                f"{new.where(key, person)} is {values[person]:.15g}, far outside the cohort's "
                f"values of {known.min():.15g} to {known.max():.15g}. Is it in another unit, or "
                "mistyped? If it is meant, add --extrapolate."
            )


def _say(message: str) -> None:
    print(f"twowave: {message}", file=sys.stderr)
