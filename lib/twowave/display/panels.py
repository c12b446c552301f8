"""The parts of a plan's page that state its verdict."""

from markupsafe import Markup

from twowave.analysis import findings
from twowave.analysis.run import Run
from twowave.display import text
from twowave.results.result import Result


def summary(run: Run, result: Result | None = None) -> Markup:
    """For Jupyter. A page leaves it out, since its frame opens with the same."""
    return text.lines([text.FRAMED, text.top(result or run.result), text.FRAMED])


def decision(run: Run) -> Markup:
    """The plan's three branches, with the one that the interval selects."""
    table = text.macro("tables.html.j2", "decision")
    return table(run, findings.conclusion(run), findings.caveats(run))
