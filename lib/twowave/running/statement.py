"""A page that states a locked plan, to deposit with a registry before the outcomes exist."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from twowave.analysis import forecasting
from twowave.errors import listing
from twowave.plans.locks import AWAITED, Lock
from twowave.plans.plan import Plan
from twowave.results.wording import SCORES, label

MARK = '<body class="statement">'


def page(template: str, *folders: Path, **values: Any) -> str:
    """A page that is no notebook, in the same frame as the reports."""
    loader = FileSystemLoader([*folders, Path(__file__).with_name("templates")])
    environment = Environment(loader=loader, undefined=StrictUndefined)
    return environment.get_template(template).render(**values).strip() + "\n"


def render(plan: Plan, text: str, lock: Lock) -> str:
    c, forecasts = plan.primary, forecasting.forecasts(plan)
    first, second = (
        f"the {label(name)} forecast, which {forecasts[name].description}"
        for name in (c.first, c.second)
    )
    decision = (
        f"The mean {SCORES[c.score]} of {first}, less that of {second}, with its "
        f"{100 * plan.confidence:.10g}% interval."
    )
    awaited = listing(AWAITED[key] for key in lock.history.waiting)
    return page(
        "statement.html.j2", plan=plan, text=text, lock=lock, decision=decision, awaited=awaited
    )


def read(path: Path) -> tuple[str, list[str]] | None:
    """The plan's text, unless it had been amended, and each hash. None if it is no statement."""
    from bs4 import BeautifulSoup

    if not (path.is_file() and MARK in (html := path.read_text("utf-8", "replace"))):
        return None
    stated = BeautifulSoup(html, "html.parser")
    text = stated.pre.text.removeprefix("\n") if stated.pre and "Amended (" not in html else ""
    return text, [found.text for found in stated.select("code.hash")]
