"""Tables with plain names and sensible digits. Every cell is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from twowave.analysis import describe
from twowave.analysis.run import MEANS, Run
from twowave.cohorts.people import Flow
from twowave.core.arguments import Floats
from twowave.core.scores import central, crps, quantile
from twowave.display import text
from twowave.display.text import badge, exact, lines, number, percent
from twowave.results import wording
from twowave.results.wording import SCORES, capital, label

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


def name(forecast: str) -> str:
    return capital(label(forecast))


def flow(found: Flow, whose: str = "the file's") -> Markup:
    rows = [
        [
            Markup('<span class="within">{}</span>').format(words.replace("`", ""))
            if within
            else capital(words),
            f"{'− ' * within}{n:,}",
        ]
        for within, words, n in found.lines()
    ]
    return table(f"How {whose} rows became cases.", "", ["Step", "Count"], rows)


def forecasts(run: Run) -> Markup:
    rows = [[name(key), capital(f.description) + "."] for key, f in run.forecasts.items()]
    return table("The plan's forecasts.", "", ["Forecast", "What it does"], rows, "prose")


def primary_writer(run: Run) -> text.Writer:
    """For the primary contrast and its two means, wherever they stand."""
    c = run.figures.primary
    return text.interval_writer([c], *(run.figures.means[k][c.score] for k in (c.first, c.second)))


def primary(run: Run) -> Markup:
    """Both means of the primary contrast, their difference, and the cases that each side won."""
    c, found = run.plan.primary, run.primary
    write = primary_writer(run)
    rows = [
        [name(key), write(run.figures.means[key][c.score]), f"{won:,}"]
        for key, won in [(c.first, found.losses), (c.second, found.wins)]
    ]
    span = noted("Difference", f"{text.level(found.level)} interval")
    rows.append([span, noted(*text.estimate(found, write)), f"{found.ties:,} tied"])
    caption = f"{text.with_unit('The primary contrast', run.plan.labels)}. Lower scores are better."
    return table(caption, "primary", ["Forecast", f"Mean {SCORES[c.score]}", "Cases won"], rows)


def methods(run: Run, title: str = "Mean scores") -> Markup:
    means = run.figures.means
    write = text.writer((v for m in means.values() for k, v in m.items() if k != "coverage"), 4)
    rows = [
        [name(key), *(percent(found[k], 1) if k == "coverage" else write(found[k]) for k in MEANS)]
        for key, found in means.items()
    ]
    caption = (
        f"{text.with_unit(title, run.plan.labels)}. CRPS, the median's absolute error and the "
        "interval score are better when lower. Coverage and width are those of the central "
        f"{text.level(run.plan.level)} interval."
    )
    caption += " A dash marks a score that a forecast does not have." * any(
        value is None for found in means.values() for value in found.values()
    )
    head = ["Forecast", "CRPS", "Absolute error", "Coverage", "Width", "Interval score"]
    return table(caption, "secondary", head, rows)


def contrasts(run: Run, title: str = "Every planned contrast", *, decide: bool = True) -> Markup:
    estimates = run.figures.estimates
    write = text.interval_writer(estimates)
    rows = [
        [
            noted(
                capital(wording.contrast(c.first, c.second)),
                Markup("{} {}").format(SCORES[c.score], badge(c.role if decide else "secondary")),
            ),
            noted(*text.estimate(c, write)),
            *(f"{count:,}" for count in (c.wins, c.ties, c.losses)),
        ]
        for c in estimates
    ]
    caption = (
        f"{text.with_unit(title, run.plan.labels)}. Positive favours the second "
        "forecast, whose wins and losses are counted. Each interval stands alone, unadjusted."
    )
    mean = noted("Mean", f"{text.level(run.plan.confidence)} interval")
    return table(caption, "", ["Contrast", mean, "Wins", "Ties", "Losses"], rows)


def distributions(caption: str, role: str, columns: Mapping[str, Mapping[str, float]]) -> Markup:
    write = text.writer([max(found["spread"] for found in columns.values())])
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
    rows += [[words, *(write(c[key]) for c in columns.values())] for key, words in names.items()]
    return table(caption, role, ["", *columns], rows)


def cohort(run: Run, role: str) -> Markup:
    keys = {"Baseline": "baseline", "Follow-up": "followup", "Change": "change"}
    caption = text.with_unit("The cohort at both waves", run.plan.labels)
    columns = {title: run.described[key] for title, key in keys.items()}
    return distributions(f"{caption}. Standard deviations are the population kind.", role, columns)


def dropout(run: Run) -> Markup:
    """The baselines of those who left and stayed and, with groups, who left from each."""
    found = describe.attrition(run.cohort, run.group)
    if not found["left"]:
        return Markup()
    caption = text.with_unit(
        "The baselines of those who stayed and those who left", run.plan.labels
    )
    parts = [
        distributions(
            f"{caption}.", "exploratory", {"Stayed": found["stayed"], "Left": found["left"]}
        )
    ]
    if run.group:
        rows = [
            [
                g["name"],
                f"{g['stayed']:,}",
                f"{g['left']:,}",
                percent(g["left"] / (g["left"] + g["stayed"])),
            ]
            for g in found["by_group"]
        ]
        head = [run.group, "Analysed", "No follow-up", "Share lost"]
        parts.append(table(f"Dropout by {run.group}.", "exploratory", head, rows))
    return lines(parts)


def regression_to_the_mean(run: Run) -> Markup:
    found = run.regression_to_the_mean
    write = text.writer([run.described["change"]["spread"]])
    keys = ("baseline", "change", "overall", "regression")
    rows = [
        [
            noted(t["third"].capitalize(), text.count(t["cases"], "case")),
            *(write(t[k]) for k in keys),
        ]
        for t in found
    ]
    caption = (
        f"{text.with_unit('Change at each end of the baseline', run.plan.labels)}. A straight line "
        "through the cohort expects the sum of the last two columns."
    )
    head = ["Third", "Mean baseline", "Mean change", "Everyone's change", "Due to the start"]
    return table(caption, "exploratory", head, rows)


def worked_case(run: Run, case: int, values: Mapping[str, Floats]) -> Markup:
    """The first cases of a fold, what each becomes in each forecast, and the forecasts' scores."""
    fold, cohort = run.evaluation.fold(case), run.cohort
    like = float(cohort.followup.std())
    low, _, high = central(run.plan.level)

    def across(title: str, figures: Iterable[float]) -> list[str]:
        return [title, *(number(figure, like) for figure in figures)]

    rows = [
        across(
            noted(
                f"development row {j + 1}" if run.development else run.case_name(j),
                f"{exact(fold.baseline[place])} → {exact(fold.followup[place])}",
            ),
            (forecast[place] for forecast in values.values()),
        )
        for place, j in enumerate(fold.rows[:FOLD_ROWS])
    ]
    rows.append([f"… {len(fold) - len(rows):,} more", *["…"] * len(values)])
    if any(len(forecast) != len(fold) for forecast in values.values()):
        rows = []  # a model of the user's own need not give one value for each fold case
    span = text.level(run.plan.level)
    for title, p in [
        ("Median", 0.5),
        (f"{span} interval, from", low),
        (f"{span} interval, to", high),
    ]:
        rows.append(across(title, (quantile(forecast, p) for forecast in values.values())))
    rows.append(across("CRPS", (crps(f, cohort.followup[case]) for f in values.values())))
    caption = (
        f"The forecasts for a typical case, {run.case_name(case)}, which went from "
        f"{exact(cohort.baseline[case])} to "
        f"{exact(cohort.followup[case])}{text.units(run.plan.labels)}."
    )
    return table(caption, "", ["Fold case", *map(name, values)], rows)


def coverage_by_third(run: Run, column: str | None = None) -> Markup:
    thirds = run.coverage_by_third(column)
    write = text.writer([thirds[-1]["to"] - thirds[0]["from"]])
    head = [
        noted(t["third"].capitalize(), f"{write(t['from'])} to {write(t['to'])}") for t in thirds
    ]
    rows = [
        [name(key), *(percent(t["coverage"][key]) for t in thirds)] for key in thirds[0]["coverage"]
    ]
    caption = (
        f"How many follow-ups fell within their {text.level(run.plan.level)} interval, by third of "
        f"{column or 'the baseline'}. Right coverage overall can hide wrong coverage at either end."
    )
    cases = ["Cases", *(f"{t['cases']:,}" for t in thirds)]
    return table(caption, "exploratory", ["Forecast", *head], [*rows, cases])


def drift(run: Run) -> Markup:
    found, earlier = run.validation["drift"], run.development or run
    write = text.writer([d["high"] - d["low"] for d in found.values()])
    rows = [
        [
            name(key),
            noted(write(d["mean"]), f"{write(d['low'])} to {write(d['high'])}"),
            *(percent(each.figures.means[key]["coverage"]) for each in (earlier, run)),
        ]
        for key, d in found.items()
    ]
    caption = (
        f"{text.with_unit('Drift in level', run.plan.labels)}: how much further above each "
        "forecast's median the follow-ups lie here than in the development cohort. Then the "
        f"coverage of its {text.level(run.plan.level)} interval in each."
    )
    head = [
        "Forecast",
        noted("Drift", f"{text.level(run.plan.confidence)} interval"),
        "Development",
        "Validation",
    ]
    return table(caption, "secondary", head, rows)


def crps_parts(run: Run, parts: Mapping[str, Mapping[str, Any]]) -> Markup:
    keys = ("spread", "overprediction", "underprediction")
    write = text.writer(found["spread"] for found in parts.values())
    rows = [[name(method), *(write(found[key]) for key in keys)] for method, found in parts.items()]
    caption = text.with_unit("The three parts of mean CRPS", run.plan.labels) + "."
    head = ["Forecast", "Spread", "Over-prediction", "Under-prediction"]
    return table(caption, "exploratory", head, rows)
