"""twowave new"""

import json
import os
import re
from argparse import Namespace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from jinja2 import Environment, StrictUndefined

from twowave.analysis import soundness
from twowave.cohorts import cohort as cohorts
from twowave.cohorts import reader, screen
from twowave.cohorts.reader import Waves
from twowave.commands import file_options
from twowave.core import library
from twowave.errors import Refusal, listing
from twowave.plans import documents, guards, locks
from twowave.plans.data import READING, Data
from twowave.plans.plan import CohortPlan, Labels
from twowave.results.publishing import publish
from twowave.running import jobs

TEMPLATE = Path(__file__).with_name("plan.yaml.j2")
NOTEBOOK = "report.ipynb"


def main(options: Namespace) -> int:
    plan_file, notebook = options.folder / "plan.yaml", options.folder / NOTEBOOK
    for path in (plan_file, locks.beside(plan_file), *[notebook] * options.notebook):
        if path.exists():
            raise Refusal(f"{path} already exists. Edit the plan, or choose another folder.")
    typed = documents.convert(file_options.settings(options), Data, "The options")
    waves, data = _read(options, typed)
    text = _plan_text(options, data, waves)
    plan = documents.parse(text, CohortPlan, "The options")
    if waves:
        soundness.admit(waves, plan)
    soundness.require_sound(plan, {"data": waves} if waves else {})
    files = {plan_file: text.encode()}
    if options.notebook:
        template = jobs.template("cohort.ipynb").read_bytes()
        files[notebook] = template.replace(b"plan_file = None", b'plan_file = \\"plan.yaml\\"', 1)
    publish(files)

    print(*_account(waves, plan), sep="\n")
    if options.floor is None and options.ceiling is None:
        print("No floor or ceiling is declared. If the measure has one, add it to the plan now.")
    print(f"Wrote {plan_file}. Read it, edit it, then: {locks.command('lock', plan_file)}")
    return 0


def _read(options: Namespace, typed: Data) -> tuple[Waves | None, Data]:
    """The cohort, if its file is there, and the `data` that the plan should record."""
    waves, data = None, typed
    if Path(typed.file).exists() or not typed.later:
        for path in typed.paths(Path())[: 1 if typed.later else None]:
            guards.require_input(path)
        declared = [*options.covariate, *filter(None, [options.by])]
        waves = reader.read(Path(), typed, declared)
        screen.require_no_codes(waves)
        data = waves.data
        if np.isnan(waves.followup).all():  # the file that has the outcomes may be saved otherwise
            data = msgspec.structs.replace(data, **{key: getattr(typed, key) for key in READING})
    paths = {
        k: _from(options.folder, file)
        for k in ("file", "followup_file")
        if (file := getattr(data, k))
    }
    return waves, msgspec.structs.replace(data, **paths)


def _from(folder: Path, file: str) -> str:
    try:
        return Path(os.path.relpath(Path(file).resolve(), folder.resolve())).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return Path(file).resolve().as_posix()


def _account(waves: Waves | None, plan: CohortPlan) -> list[str]:
    """How the rows became cases. Nothing here shows how the two waves relate."""
    if waves is None:
        return ["There is no data yet. The plan can be locked now, and the data attached later."]
    flow = cohorts.count(waves)
    lines = [
        f"{'-' * within:>2} {n:>{len(f'{flow.rows:,}')},} {words}"
        for within, words, n in flow.lines()
    ]
    if not flow.analysed:
        lines.append(
            "No outcome is in yet. The plan can be locked now, and they can be attached later."
        )
    if not np.isnan(waves.baseline).all():
        ends = np.nanmin(waves.baseline), np.nanmax(waves.baseline)
        lines.append("The baseline runs from {:.7g} to {:.7g}.".format(*ends))
    for name, values in waves.columns.items():
        text = values.dtype == object
        kind = (
            f"{len(set(values) - {''}):,} categories"
            if text
            else "a number; if it is a category, add --category"
        )
        lines.append(
            f"{name} is read as {'a group' if name in (e.by for e in plan.named) else kind}."
        )
    return lines + soundness.wild(plan, waves)


def _plan_text(options: Namespace, data: Data, waves: Waves | None) -> str:
    environment = Environment(undefined=StrictUndefined, keep_trailing_newline=True)
    environment.filters["yaml"] = _scalar
    labels = Labels.of(data, options.unit or (waves.unit if waves else ""))
    name = re.sub(r"[^\w-]+", "-", options.folder.resolve().name).strip("-")[:64]
    flow = cohorts.count(waves) if waves else None
    return environment.from_string(TEMPLATE.read_text("utf-8")).render(
        format_version=documents.FORMAT_VERSION,
        name=name or "cohort",
        data=data,
        keys=_recorded(data),
        options=options,
        **msgspec.structs.asdict(labels),
        covariates=list(dict.fromkeys(c for c in options.covariate if c != options.by)),
        large=bool(flow and (flow.analysed or flow.no_followup) > library.LARGE),
        library=library,
        listing=listing,
        notebook=NOTEBOOK,
    )


def _recorded(data: Data) -> dict[str, Any]:
    given = msgspec.to_builtins(data).items()
    unset = {key for key, value in given if value in (None, [], {})} | {"missing"}
    unset |= {key for key in ("later", "round_floats") if not getattr(data, key)}
    return {key: value for key, value in given if key not in unset}


def _scalar(value: object) -> str:
    """JSON is YAML, as long as nothing unprintable is left bare."""
    written = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in written)
