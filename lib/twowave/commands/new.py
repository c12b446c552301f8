"""twowave new"""

import json
import os
import re
import shlex
from argparse import Namespace
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from twowave.cohorts import sentinels, waves
from twowave.errors import Refusal
from twowave.plans import documents, locks
from twowave.plans.data import Data
from twowave.plans.plan import Plan
from twowave.results.publishing import publish

TEMPLATE = Path(__file__).with_name("plan.yaml.j2")


def main(options: Namespace) -> int:
    plan_file = options.folder / "plan.yaml"
    for path in (plan_file, locks.beside(plan_file)):
        if path.exists():
            raise Refusal(f"{path} already exists. Edit the plan, or choose another folder.")
    file = Path(os.path.relpath(options.data.resolve(), options.folder.resolve())).as_posix()
    declared = {name: getattr(options, name, None) for name in Data.__struct_fields__}
    data = documents.convert(declared | {"file": file}, Data, "The options")

    found = waves.read(options.data, data)
    sentinels.question(found, options.keep)
    text = _plan_text(options, found.data)
    cohort = waves.cohort(found, documents.parse(text, Plan, "The options"))
    publish({plan_file: text.encode()})

    print(
        f"{len(cohort):,} cases have both waves; {len(cohort.dropped):,} do not, and are dropped."
    )
    if options.floor is None and options.ceiling is None:
        print("No floor or ceiling is declared. If the measure has one, add it to the plan now.")
    print(f"Wrote {plan_file}. Read it, edit it, then: twowave lock {shlex.quote(str(plan_file))}")
    return 0


def _plan_text(options: Namespace, data: Data) -> str:
    environment = Environment(undefined=StrictUndefined, keep_trailing_newline=True)
    environment.filters["yaml"] = _scalar
    waves_named = [data.baseline, data.followup]
    baseline, followup = (
        f"{data.value} at {data.wave} {w}" if data.wave else w for w in waves_named
    )
    name = re.sub(r"[^\w-]+", "-", options.folder.resolve().name).strip("-")[:64]
    return environment.from_string(TEMPLATE.read_text("utf-8")).render(
        format_version=documents.FORMAT_VERSION,
        name=name or "cohort",
        data=data,
        options=options,
        baseline=baseline,
        followup=followup,
    )


def _scalar(value: object) -> str:
    """JSON is YAML, as long as nothing unprintable is left bare."""
    written = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in written)
