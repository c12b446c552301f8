"""A page that states a locked plan, to deposit with a registry before the outcomes exist."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from twowave.errors import listing
from twowave.plans import guards
from twowave.plans.locks import Lock
from twowave.plans.plan import Plan
from twowave.results.wording import SCORES, label

FILE = "statement.html"
MARK = '<body class="statement">'


def page(template: str, *folders: Path, **values: Any) -> str:
    """A page that is no notebook, in the same frame as the reports."""
    loader = FileSystemLoader([*folders, Path(__file__).with_name("templates")])
    environment = Environment(loader=loader, undefined=StrictUndefined)
    return environment.get_template(template).render(**values).strip() + "\n"


def render(plan: Plan, text: str, lock: Lock, descriptions: Mapping[str, str]) -> str:
    c = plan.primary
    decision = (
        f"The mean {SCORES[c.score]} of the {label(c.first)} forecast, which "
        f"{descriptions[c.first]}, less that of the {label(c.second)} forecast, which "
        f"{descriptions[c.second]}, with its {100 * plan.confidence:.10g}% interval."
    )
    awaited = listing(guards.AWAITED[key] for key in (lock.history.waiting if lock.history else []))
    return page(
        "statement.html.j2", plan=plan, text=text, lock=lock, decision=decision, awaited=awaited
    )
