"""Tables with plain names and sensible digits. Every cell is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from twowave.analysis import describe as analysis
from twowave.cohorts.cohort import Cohort
from twowave.core.arguments import Floats
from twowave.core.intervals.comparison import Comparison
from twowave.core.scores import central, crps, quantile
from twowave.display import text, wording
from twowave.display.text import badge, exact, lines, number, percent
from twowave.display.wording import METHODS, SCORES
from twowave.plans.plan import Labels, Plan

FOLD_ROWS = 4


def table(
    caption: str,
    role: str,
    head: Sequence[str],
    rows: Iterable[Sequence[str]],
    kind: str = "figures",
) -> Markup:
    """The first cell of each row is its heading."""

    def row(cells: Sequence[str]) -> Markup:
        others = Markup().join(Markup("<td>{}</td>").format(cell) for cell in cells[1:])
        return Markup('<tr><th scope="row">{}</th>{}</tr>').format(cells[0], others)

    heads = Markup().join(Markup('<th scope="col">{}</th>').format(name) for name in head)
    return lines(
        [
            Markup('<figure class="table">'),
            Markup("<figcaption>{} {}</figcaption>").format(role and badge(role), caption),
            Markup('<div class="scroll" tabindex="0"><table class="{}">').format(kind),
            Markup("<thead><tr>{}</tr></thead><tbody>").format(heads),
            *map(row, rows),
            Markup("</tbody></table></div></figure>"),
        ]
    )


def noted(main: str, note: str) -> Markup:
    """A cell with a second, quieter line."""
    return Markup("{}<br><small>{}</small>").format(main, note)


def methods(plan: Plan, scores: analysis.Scores) -> Markup:
    return _methods(analysis.means(scores), plan.level, plan.labels)


def primary(plan: Plan, scores: analysis.Scores, found: Comparison) -> Markup:
    """Both means of the primary contrast, their difference, and the cases that each side won."""
    c, (mean, interval) = plan.primary, text.estimate(found)
    means = {name: float(scores[name][c.score].mean()) for name in (c.first, c.second)}
    rows = [
        [METHODS[name].capitalize(), number(means[name], min(means.values()), 4), f"{won:,}"]
        for name, won in [(c.first, found.losses), (c.second, found.wins)]
    ]
    rows.append(
        [
            noted("Difference", f"{text.level(found.level)} interval"),
            noted(mean, interval),
            f"{found.ties:,} tied",
        ]
    )
    caption = f"{text.with_unit('The primary contrast', plan.labels)}. Lower scores are better."
    return table(caption, "primary", ["Forecast", f"Mean {SCORES[c.score]}", "Cases won"], rows)


def contrasts(plan: Plan, found: analysis.Contrasts) -> Markup:
    return _contrasts(analysis.contrast_records(found), plan.confidence, plan.labels)


def result(content: Mapping[str, Any]) -> Markup:
    """A stored result, for Jupyter."""
    labels, settings = Labels(**content["labels"]), content["settings"]
    return lines(
        [
            text.sentence("**{title}** {conclusion}", **content),
            _methods(content["methods"], settings["level"], labels),
            _contrasts(content["contrasts"], settings["confidence"], labels),
        ]
    )


def distributions(caption: str, role: str, columns: Mapping[str, Mapping[str, float]]) -> Markup:
    like = max(found["spread"] for found in columns.values())
    names = {
        "mean": "Mean",
        "spread": "Standard deviation",
        "minimum": "Minimum",
        "lower_quartile": "Lower quartile",
        "median": "Median",
        "upper_quartile": "Upper quartile",
        "maximum": "Maximum",
    }
    rows = [["Count", *(f"{found['count']:,}" for found in columns.values())]]
    rows += [
        [name, *(number(c[key], like) for c in columns.values())] for key, name in names.items()
    ]
    return table(caption, role, ["", *columns], rows)


def cohort(plan: Plan, described: Mapping[str, Any], role: str) -> Markup:
    columns = {
        "Baseline": described["baseline"],
        "Follow-up": described["followup"],
        "Change": described["change"],
    }
    caption = text.with_unit("The cohort at both waves", plan.labels)
    return distributions(f"{caption}. Standard deviations are the population kind.", role, columns)


def worked_case(plan: Plan, cases: Cohort, case: int, values: Mapping[str, Floats]) -> Markup:
    """The first cases of a fold, what each becomes in each forecast, and the forecasts' scores."""
    fold = np.delete(np.arange(len(cases)), case)
    like = float(cases.followup.std())
    low, _, high = central(plan.level)

    def across(name: str, figures: Iterable[float]) -> list[str]:
        return [name, *(number(figure, like) for figure in figures)]

    rows = [
        across(
            noted(cases.ids[j], f"{exact(cases.baseline[j])} → {exact(cases.followup[j])}"),
            (forecast[place] for forecast in values.values()),
        )
        for place, j in enumerate(fold[:FOLD_ROWS])
    ]
    rows.append([f"… {len(fold) - FOLD_ROWS:,} more", *["…"] * len(values)])
    span = text.level(plan.level)
    for name, p in [
        ("Median", 0.5),
        (f"{span} interval, from", low),
        (f"{span} interval, to", high),
    ]:
        rows.append(across(name, (quantile(forecast, p) for forecast in values.values())))
    rows.append(across("CRPS", (crps(f, cases.followup[case]) for f in values.values())))
    caption = (
        f"The forecasts for case {cases.ids[case]}, which went from {exact(cases.baseline[case])} "
        f"to {exact(cases.followup[case])}{text.units(plan.labels)}. "
        "Each other case gives one value to each forecast."
    )
    return table(caption, "", ["Fold case", *(METHODS[name].capitalize() for name in values)], rows)


def inherited_column(evidence: pd.DataFrame, matches: Mapping[str, int]) -> Markup:
    rows = [
        [id_, *(f"{value:.6f}" for value in values)]
        for id_, *values in evidence.head(FOLD_ROWS).itertuples(index=False)
    ]
    rows.append(["Cases that match", "", *(f"{n} of {len(evidence)}" for n in matches.values())])
    caption = "The inherited “marginal” column beside the two scores it might hold (words)."
    return table(caption, "reproduction", ["Case", "Stored", "Raw CRPS", "Additive CRPS"], rows)


def coverage_by_third(plan: Plan, thirds: Sequence[Mapping[str, Any]]) -> Markup:
    like = thirds[-1]["to"] - thirds[0]["from"]
    rows = [
        [
            noted(t["third"].capitalize(), f"{number(t['from'], like)} to {number(t['to'], like)}"),
            f"{t['cases']:,}",
            *map(percent, t["coverage"].values()),
        ]
        for t in thirds
    ]
    caption = (
        f"Coverage of the {text.level(plan.level)} intervals by third of the baseline. "
        "Overall coverage reaches that level almost by construction, so this is the real test."
    )
    names = [METHODS[name].capitalize() for name in thirds[0]["coverage"]]
    return table(caption, "exploratory", ["Third", "Cases", *names], rows)


def crps_parts(plan: Plan, parts: Mapping[str, Mapping[str, Any]]) -> Markup:
    keys = ("spread", "overprediction", "underprediction")
    like = max(found["spread"] for found in parts.values())
    rows = [
        [METHODS[name].capitalize(), *(number(found[key], like) for key in keys)]
        for name, found in parts.items()
    ]
    caption = text.with_unit("The three parts of mean CRPS", plan.labels) + "."
    head = ["Forecast", "Spread", "Over-prediction", "Under-prediction"]
    return table(caption, "exploratory", head, rows)


def _methods(means: Mapping[str, Mapping[str, Any]], level: float, labels: Labels) -> Markup:
    def cell(found: Mapping[str, Any], name: str) -> str:
        if name == "coverage":
            return percent(found[name], 1)
        return number(found[name], max(other[name] or 0 for other in means.values()), 4)

    rows = [
        [METHODS[method].capitalize(), *(cell(found, name) for name in analysis.MEANS)]
        for method, found in means.items()
    ]
    caption = (
        f"{text.with_unit('Mean scores', labels)}. CRPS, the median's absolute error and the "
        "interval score are better when lower. Coverage and width are those of the central "
        f"{text.level(level)} interval."
    )
    head = ["Forecast", "CRPS", "Absolute error", "Coverage", "Width", "Interval score"]
    return table(caption, "secondary", head, rows)


def _contrasts(records: Sequence[Mapping[str, Any]], confidence: float, labels: Labels) -> Markup:
    rows = [
        [
            noted(
                wording.contrast(c["first"], c["second"]).capitalize(),
                Markup("{} {}").format(SCORES[c["score"]], badge(c["role"])),
            ),
            noted(*text.estimate(c)),
            *(f"{c[count]:,}" for count in ("wins", "ties", "losses")),
        ]
        for c in records
    ]
    caption = (
        f"{text.with_unit('Every planned contrast', labels)}. Positive favours the second "
        "forecast, whose wins and losses are counted. Each interval stands alone, unadjusted."
    )
    head = [
        "Contrast",
        noted("Mean", f"{text.level(confidence)} interval"),
        "Wins",
        "Ties",
        "Losses",
    ]
    return table(caption, "", head, rows)
