"""Tables with plain names and sensible digits. Every cell is escaped."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from twowave.analysis import describe
from twowave.analysis.groups import MOST_CATEGORIES
from twowave.analysis.run import MEANS, Run
from twowave.cohorts.people import Flow
from twowave.core.scores import central, crps, quantile
from twowave.display import text
from twowave.display.text import badge, exact, lines, number, percent
from twowave.results import wording
from twowave.results.wording import SCORES, capital, label

FOLD_ROWS = 4
_MEANS = ("CRPS", "Absolute error", "Coverage", "Width", "Interval score")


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
            f"− {n:,}" if within else f"{n:,}",
        ]
        for within, words, n in found.lines()
    ]
    return table(f"How {whose} rows became cases.", "", ["Step", "Count"], rows)


def forecasts(run: Run) -> Markup:
    rows = [[name(key), capital(f.description) + "."] for key, f in run.forecasts.items()]
    return table("The plan's forecasts.", "", ["Forecast", "What it does"], rows, "prose")


def primary(run: Run) -> Markup:
    """Both means of the primary contrast, their difference, and the cases that each side won."""
    c, found = run.plan.primary, run.primary
    write = text.primary_writer(run.figures)
    rows = [
        [name(key), write(run.figures.means[key][c.score]), f"{won:,}"]
        for key, won in [(c.first, found.losses), (c.second, found.wins)]
    ]
    span = noted("Difference", f"{text.level(found.level)} interval")
    rows.append([span, noted(*text.estimate(found, write)), f"{found.ties:,} tied"])
    caption = f"{text.with_unit('The primary contrast', run.plan.labels)}. Lower scores are better."
    if run.plan.tie is not None:
        caption += f" The plan counts a case's difference within {run.plan.tie:g} as a tie, of 0."
    return table(caption, "primary", ["Forecast", f"Mean {SCORES[c.score]}", "Cases won"], rows)


def methods(run: Run, title: str = "Mean scores") -> Markup:
    means, heads = run.figures.means, dict(zip(MEANS, _MEANS, strict=True))
    caption = f"{text.with_unit(title, run.plan.labels)}. "
    if run.few_values and all(c.score != "interval_score" for c in run.plan.contrasts):
        heads = {key: heads[key] for key in ("crps", "absolute_error")}
        caption += "Absolute error judges a forecast's median alone. Lower is better."
    else:
        caption += (
            "Absolute error judges a forecast's median alone. Coverage and width are those of its "
            f"central {text.level(run.plan.level)} interval, and the interval score is that width "
            "plus a penalty for each miss. Lower scores are better."
        )
    if any(found[key] is None for found in means.values() for key in heads):
        caption += " A dash marks a score that a forecast does not have."
    write = text.writer((m[k] for m in means.values() for k in heads if k != "coverage"), 4)
    rows = [
        [name(key), *(percent(found[k], 1) if k == "coverage" else write(found[k]) for k in heads)]
        for key, found in means.items()
    ]
    return table(caption, "secondary", ["Forecast", *heads.values()], rows)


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


def shares(caption: str, role: str, run: Run, columns: Mapping[str, Any]) -> Markup:
    """What stands for quartiles where the values are few."""
    counts = pd.DataFrame({k: pd.Series(v).value_counts() for k, v in columns.items()}).sort_index()
    rows = [
        [describe.answer(run.cohort, value), *map(_share, row, counts.sum())]
        for value, *row in counts.fillna(0).itertuples()
    ]
    return table(caption, role, ["Value", *columns], rows)


def cohort(run: Run, role: str) -> Markup:
    caption = text.with_unit("The cohort at both waves", run.plan.labels) + "."
    x, y = run.cohort.baseline, run.cohort.followup
    if run.few_values and describe.few_values(x):
        whole = shares(caption, role, run, {"Baseline": x, "Follow-up": y})
    else:
        keys = {"Baseline": "baseline", "Follow-up": "followup", "Change": "change"}
        columns = {title: run.described[key] for title, key in keys.items()}
        caption += " Standard deviations are the population kind."
        whole = distributions(caption, role, columns)
    if not run.few_values:
        return whole
    rows = [[row, *(_share(n, sum(ns)) for n in ns)] for row, *ns in run.crossed.itertuples()]
    caption = "Each row is a baseline, and each column a follow-up. Shares are of the row."
    return lines([whole, table(caption, role, ["Baseline", *run.crossed.columns], rows)])


def dropout(run: Run) -> Markup:
    """The baselines of those who left and stayed and, with groups, who left from each."""
    found, x = run.attrition, run.cohort.baseline
    if not found["left"]:
        return Markup()
    title = text.with_unit("The baselines of those who stayed and those who left", run.plan.labels)
    if describe.few_values(np.append(x, run.cohort.left)):
        whole = shares(f"{title}.", "exploratory", run, {"Stayed": x, "Left": run.cohort.left})
    else:
        columns = {"Stayed": found["stayed"], "Left": found["left"]}
        whole = distributions(f"{title}.", "exploratory", columns)
    if not run.group:
        return whole
    rows = [
        [g["name"], f"{g['stayed']:,}", _share(g["left"], g["left"] + g["stayed"])]
        for g in found["by_group"]
    ]
    head = [run.group, "Analysed", "No follow-up"]
    return lines([whole, table(f"Dropout by {run.group}.", "exploratory", head, rows)])


def regression_to_the_mean(run: Run) -> Markup:
    write = text.writer([run.described["change"]["spread"]])
    rows = [
        [
            noted(f"{group}: {t['third']}" if group else capital(t["third"]), _cases(t)),
            *(write(t[key]) for key in ("baseline", "change", "overall", "regression")),
        ]
        for group, ends in run.ends_by_group.items()
        for t in ends
    ]
    whose = "Everyone's" if "" in run.ends_by_group else "The group's"
    caption = (
        f"{text.with_unit('Change at each end of the baseline', run.plan.labels)}. A straight line "
        "through the cases expects the sum of the last two columns."
    )
    head = ["Baselines", "Mean baseline", "Mean change", f"{whose} change", "Due to the start"]
    return table(caption, "exploratory", head, rows) if rows else Markup()


def groups(run: Run) -> Markup:
    """For each column of groups: their means and slopes, and their differences."""
    run = run.development or run
    found, parts = run.adjusted, []
    write = percent if _zero_or_one(run) else text.writer([run.described["followup"]["spread"]])
    for column in dict.fromkeys(g["column"] for g in found["groups"]):
        own = [g for g in found["groups"] if g["column"] == column]
        pairs = [d for d in found["differences"] if d["column"] == column]
        head = [column, "Baseline", "Follow-up"]
        rows = [
            [noted(g["name"], _cases(g)), write(g["baseline"]), write(g["followup"])] for g in own
        ]
        caption = text.with_unit(f"Means at both waves by {column}", run.plan.labels) + "."
        level = f"{text.level(run.plan.confidence)} interval"
        if not run.few_values:
            head.append(noted("Slope", level))
            for row, g in zip(rows, own, strict=True):
                row.append(number(g["slope"]) if g["slope_low"] is None else noted(*text.slope(g)))
        parts.append(table(caption, "exploratory", head, rows))
        if pairs:
            kind = "Ratio" if found["fitted"]["log"] else "Difference"
            unit = " (percentage points)" if run.brier and kind != "Ratio" else ""
            rows = [
                [f"{d['level']} against {d['against']}", *text.difference(d, bool(unit))]
                for d in pairs
                if len(own) <= MOST_CATEGORIES or d["against"] == own[0]["name"]
            ]
            caption = f"{kind}s at follow-up by {column}, at the same baselines and covariates."
            role = "secondary" if run.plan.differences else "exploratory"
            unit = unit or ("" if kind == "Ratio" else text.with_unit("", run.plan.labels))
            parts.append(table(caption, role, [column, kind + unit, level], rows))
    return lines(parts)


def model(run: Run) -> Markup:
    """The fitted terms, from which a reader can forecast without the data."""
    found = (run.development or run).adjusted
    if not found["model"]:
        return Markup()
    fitted, level = found["fitted"], f"{text.level(run.plan.confidence)} interval"
    head = ["Term", noted("Log odds" if fitted["odds"] else "Coefficient", level)]
    rows = [[t["term"], noted(*text.difference(t))] for t in found["model"]]
    does = run.forecasts[fitted["name"]].description
    caption = f"The terms of {label(fitted['name'])}, which {does}, fitted to all cases. "
    if fitted["odds"]:
        head.append(noted("Odds ratio", level))
        for row, t in zip(rows, found["model"], strict=True):
            ratio = {key: np.exp(t[key]) for key in ("estimate", "low", "high")}
            mean, low, high = map(number, ratio.values())
            row.append("" if t["term"].startswith("intercept") else noted(mean, f"{low} to {high}"))
        caption += "An odds ratio above 1 favours higher follow-ups."
    else:
        scale = ", with both waves as logarithms" if fitted["log"] else ""
        caption += f"The mean follow-up adds up each coefficient times its term{scale}."
    return table(caption, "exploratory", head, rows)


def worked_case(run: Run, case: int, names: Collection[str]) -> Markup:
    """What one case's forecasts are made of, their middle, and their scores."""
    cohort, found = run.cohort, [run.distribution(key, case) for key in names]
    like, span = float(cohort.followup.std()), text.level(run.plan.level)

    def across(title: str, figures: Iterable[float]) -> list[str]:
        return [title, *(number(figure, like) for figure in figures)]

    seen, rows = np.unique(cohort.followup), []
    if run.few_values and all(np.isin(f.values, seen).all() for f in found):
        for value in seen:
            chances = (percent(f.weights[f.values == value].sum(), 1) for f in found)
            rows.append([f"Chance of {describe.answer(cohort, value)}", *chances])
    else:
        rows += [across(*row) for row in _fold_rows(run, case, names)]
        low, _, high = central(run.plan.level)
        points = {"Median": 0.5, f"{span} interval, from": low, f"{span} interval, to": high}
        for title, p in points.items():
            rows.append(across(title, (quantile(f.values, p, f.weights) for f in found)))
    rows.append(across("CRPS", (crps(f.values, cohort.followup[case], f.weights) for f in found)))
    before, after = (describe.answer(cohort, v[case]) for v in (cohort.baseline, cohort.followup))
    caption = (
        f"The forecasts for a typical case, {run.case_name(case)}, which went from {before} to "
        f"{after}{text.units(run.plan.labels)}."
    )
    return table(caption, "", ["", *map(name, names)], rows)


def _fold_rows(run: Run, case: int, names: Collection[str]) -> list[tuple[str, list[Any]]]:
    """The first cases of the fold, if each forecast has one equally likely value from each."""
    found = [run.distribution(key, case) for key in names]
    folds = [run.evaluation.fold(run.forecasts[key], case) for key in names]
    sizes = {len(part) for part in (*folds, *(f.values for f in found))}
    if len(sizes) != 1 or any(np.ptp(f.weights) for f in found):
        return []
    fold, rows = folds[0], []
    for place, j in enumerate(fold.rows[:FOLD_ROWS]):
        title = f"development row {j + 1}" if run.development else run.case_name(j)
        waves = f"{exact(fold.baseline[place])} → {exact(fold.followup[place])}"
        rows.append((noted(f"From {title}", waves), [f.values[place] for f in found]))
    return [*rows, (f"… and {len(fold) - len(rows):,} more", [None] * len(found))]


def coverage_by_third(run: Run, column: str | None = None) -> Markup:
    if run.few_values:  # an interval of few values says little; see figures.reliability
        return Markup()
    thirds = run.coverage_by_third(column)
    write = text.writer([thirds[-1]["to"] - thirds[0]["from"]])
    head = [
        noted(capital(t["third"]), f"{write(t['from'])} to {write(t['to'])}")
        if len(thirds) == 3
        else t["third"]
        for t in thirds
    ]
    rows = [
        [name(key), *(percent(t["coverage"][key]) for t in thirds)] for key in thirds[0]["coverage"]
    ]
    caption = (
        f"How many follow-ups fell within their {text.level(run.plan.level)} interval, along "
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


def _share(count: float, total: float) -> Markup:
    return noted(f"{count:,.0f}", percent(count / total))


def _cases(found: Mapping[str, Any]) -> str:
    return text.count(found["cases"], "case")


def _zero_or_one(run: Run) -> bool:
    return bool(np.isin([run.cohort.baseline, run.cohort.followup], (0, 1)).all())
