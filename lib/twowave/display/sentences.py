"""Prose that follows the data. The words are in the templates."""

from IPython.display import Markdown, display
from markupsafe import Markup

from twowave.analysis.run import Run
from twowave.display.text import TEMPLATES, macro
from twowave.errors import listing
from twowave.results.wording import capital, label

_COHORT, _METHOD = TEMPLATES / "cohort.html.j2", TEMPLATES / "method.html.j2"

slope = macro(_COHORT, "slope")
missing = macro(_COHORT, "missing")
regression_to_the_mean = macro(_COHORT, "regression_to_the_mean")
differences = macro(_COHORT, "differences")
held_out = macro(_METHOD, "held_out")
resampled = macro(_METHOD, "resampled")
bounds = macro(_METHOD, "bounds")
method = macro(_METHOD, "method")
interval = macro(_METHOD, "interval")
predicts = macro(_METHOD, "predicts")
validation = macro(_METHOD, "validation")
drift = macro(_METHOD, "drift")


def accounts(run: Run) -> None:
    """Display each forecast's own account of its method, once for those that share one."""
    names: dict[str, list[str]] = {}
    for name, forecast in run.forecasts.items():
        names.setdefault(forecast.method.strip(), []).append(label(name))
    for account, sharing in names.items():
        display(Markdown(f"**{capital(listing(sharing))}.** {account}"))


def coverage(run: Run) -> Markup:
    """Whether each part of the baseline is covered, by the lesser of chance and what matters."""
    if run.few_values:
        return _reliability(run)
    thirds, level = run.coverage_by_third(), run.plan.level
    short: dict[str, list[str]] = {}
    holding = dict.fromkeys(map(label, thirds[0]["coverage"]))
    for third in thirds:
        chance = 1.645 * (level * (1 - level) / third["cases"]) ** 0.5
        for name, share in third["coverage"].items():
            if share < level - max(chance, 0.05):
                short.setdefault(third["third"], []).append(f"{label(name)} covers {share:.0%}")
                holding.pop(label(name), None)
    return macro(_METHOD, "coverage")(run, thirds, short, list(holding))


def _reliability(run: Run) -> Markup:
    off = {}
    for name, bins in run.reliability.items():
        chance = 3 * (bins.forecast * (1 - bins.forecast) / bins.cases) ** 0.5
        excess = (bins.observed - bins.forecast).abs() - chance.clip(lower=0.05)
        if (excess := excess.where(bins.cases >= 10, 0)).max() > 0:
            off[name] = bins.iloc[int(excess.argmax())]
    return macro(_METHOD, "reliability")(off)
