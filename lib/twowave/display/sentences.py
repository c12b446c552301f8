"""Prose that follows the data. The words are in the templates."""

from IPython.display import Markdown, display

from twowave.analysis.run import Run
from twowave.display.text import macro
from twowave.errors import listing
from twowave.results.wording import capital, label

slope = macro("cohort.html.j2", "slope")
missing = macro("cohort.html.j2", "missing")
regression_to_the_mean = macro("cohort.html.j2", "regression_to_the_mean")
differences = macro("cohort.html.j2", "differences")
method = macro("method.html.j2", "method")
interval = macro("method.html.j2", "interval")
predicts = macro("method.html.j2", "predicts")
coverage = macro("method.html.j2", "coverage")
validation = macro("method.html.j2", "validation")
drift = macro("method.html.j2", "drift")


def accounts(run: Run) -> None:
    """Display each forecast's own account of its method, once for those that share one."""
    names: dict[str, list[str]] = {}
    for name, forecast in run.forecasts.items():
        names.setdefault(str(forecast.method).strip(), []).append(label(name))
    for account, sharing in names.items():
        display(Markdown(f"**{capital(listing(sharing))}.** {account}"))
