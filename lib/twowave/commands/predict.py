"""twowave predict"""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from twowave.errors import Refusal
from twowave.plans import documents, guards, locks
from twowave.plans.data import Data
from twowave.plans.plan import Plan
from twowave.results.publishing import publish
from twowave.study import chain

if TYPE_CHECKING:
    from twowave.cohorts.cohort import Cohort

READING = ("encoding", "separator", "decimal", "sheet", "header_row", "skip_rows")


def main(options: Namespace) -> int:
    plan = guards.locked_plan(options.plan, locks.load(options.plan))
    available = [name for name in plan.forecasts if name != "source_form"]
    forecast = options.forecast or ("linear" if "linear" in available else plan.distributions[-1])
    if forecast not in available:
        raise Refusal(f"{options.plan} can predict with {', '.join(available)}; not {forecast!r}.")
    cohort, source, data = _cohort(options.plan, plan)
    inputs = [options.file, options.plan, locks.beside(options.plan), source]
    if options.out and options.out.resolve() in [path.resolve() for path in inputs]:
        raise Refusal(f"--out would replace {options.out}, which is an input.")

    import pandas as pd

    from twowave.cohorts import sentinels, waves
    from twowave.core.scoring import predict
    from twowave.results import audits

    new = waves.read_baselines(options.file, _settings(data, options))
    baselines = pd.Series(new.values["baseline"])
    if baselines.isna().all():
        raise Refusal(f"{options.file} holds no baselines.")
    sentinels.question(new, options.keep, among=cohort.baseline)
    new.admit(plan)
    found = predict(
        cohort.baseline,
        cohort.followup,
        forecast,
        baselines.dropna(),
        level=plan.level,
        **plan.bounds_and_scale,
    )
    table = pd.DataFrame({"id": new.ids, "baseline": baselines, "forecast": forecast}).join(found)
    content = audits.dumps(table.assign(level=plan.level)).encode()
    if options.out:
        publish({options.out: content})
    else:
        sys.stdout.buffer.write(content)
    return 0


def _cohort(plan_file: Path, plan: Plan) -> "tuple[Cohort, Path, Data]":
    from twowave.cohorts import waves
    from twowave.study.layouts import BASELINE, FOLLOWUP

    if plan.data:
        data, source = plan.data, locks.data_file(plan_file, plan.data)
    else:
        root = chain.root_of(plan_file)
        # The count table is guarded by the plans that read it.
        reader = chain.plan_path(root, chain.CHAIN[plan.name].needs or plan.name)
        guards.locked_plan(reader, locks.load(reader))
        source = root / chain.COUNTS
        data = Data(file=chain.COUNTS, id="id", baseline=BASELINE, followup=FOLLOWUP)
    return waves.cohort(waves.read(source, data), plan), source, data


def _settings(data: Data, options: Namespace) -> Data:
    """The plan's columns and codes. The new file may be saved in quite another way."""
    settings = asdict(data) | {name: getattr(options, name) for name in READING}
    settings["missing"] = [*data.missing, *options.missing]
    if options.baseline:
        settings |= {"baseline": options.baseline, "followup": "", "wave": None, "value": None}
    return documents.convert(settings, Data, "The options")
