"""Prose that follows the data. Each function has a branch for everything that the data can say."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from twowave.analysis import describe
from twowave.analysis.run import Run
from twowave.core.forecasts.linear import Linear
from twowave.core.forecasts.unfitted import Custom
from twowave.display import text
from twowave.display.text import count, exact, lines, sentence
from twowave.errors import listing
from twowave.results.wording import capital, label

FEW_CLUSTERS = 20
FEWEST_IN_THIRD = 10
ALLOWANCES = {
    "percentile": "",
    "studentised": "No fit depends on these cases, so the interval allows only for skew and size.",
    "widened": "It is then *widened*, for skew and for the noise in any fit.",
    "refitted": (
        "Both forecasts are *refitted* as the cases vary, so the interval sees the noise in the "
        "fit. It allows for the price of fitting, for skew, and for any one wild case."
    ),
}


def slope(run: Run) -> Markup:
    found = {key: round(run.described[key], 12) for key in ("slope_low", "slope_high")}
    if found["slope_low"] > 1:
        meaning = "It is above 1: differences at baseline grew."
    elif found["slope_high"] >= 1:
        meaning = "That is compatible with 1, at which differences at baseline last in full"
        meaning += ", and with 0, at which none lasts." if found["slope_low"] <= 0 else "."
    elif found["slope_low"] > 0:
        meaning = "It is between 0 and 1: part of a difference at baseline lasts, and part fades."
    elif found["slope_high"] >= 0:
        meaning = "That is compatible with 0, at which nothing of a difference at baseline lasts."
    else:
        meaning = "It is below 0: cases that began higher tended to end lower than the others."
    return sentence(
        "The waves have a Pearson correlation of {correlation:z.2f}. The least-squares "
        "slope{scale} is **{slope[0]}** ({level} interval {slope[1]}, allowing for uneven "
        "spread{clusters}). {meaning}",
        scale=", between logarithms," * (run.plan.scale == "log"),
        level=text.level(run.plan.confidence),
        clusters=" and for clusters" * bool(run.cohort.clusters),
        meaning=meaning,
        slope=text.slope(run.described),
        correlation=run.described["correlation"],
    )


def slope_but_no_verdict(run: Run) -> Markup:
    found = run.described
    if run.primary.verdict != "not_separated" or found["slope_low"] <= 0 <= found["slope_high"]:
        return Markup()
    blind = [isinstance(f, Linear) and f.slope == 0 for f in run.pair().both]
    linear = [f for f in run.pair().both if isinstance(f, Linear)]
    terms = dict.fromkeys(term for f in linear for term in [*f.covariates, f.by] if term)
    if sum(blind) != 1:
        asks = "something else, since these two forecasts do not differ in whether they use it"
    elif terms:
        asks = f"about forecasts that allow for {listing(terms)}, which that slope does not"
    else:
        asks = (
            "whether using that relation makes forecasts of new cases surely better, which takes "
            "stronger evidence"
        )
    return sentence(
        "The slope is clearly not zero ({interval}), and both can hold: "
        "the slope says that the waves are related, while the verdict asks {asks}.",
        asks=asks,
        interval=text.slope(found)[1],
    )


def two_values(run: Run) -> Markup:
    y = run.cohort.followup
    if ((y != y.min()) & (y != y.max())).any():
        return Markup()
    return sentence(
        "**The follow-up takes only two values.** A shifted forecast then puts weight on values "
        "that cannot occur, so it can lose even where the baseline is informative. The verdict "
        "compares these two forecasts, and does not say whether a model of proportions would gain."
    )


def gain(run: Run) -> Markup:
    """The primary contrast as a share of the first forecast's error."""
    c = run.figures.primary
    if c.ties == len(run.cohort):
        return sentence("The two forecasts score alike on every case.")
    if c.gain is None or c.gain_low is None or c.gain_high is None:
        return Markup()
    mean, low, high = text.shares(abs(c.gain), abs(c.gain_low), abs(c.gain_high))
    side = "less" if c.gain >= 0 else "more"
    if c.gain_low > 0 or c.gain_high < 0:
        span = "{low} to {high}" if c.gain_low > 0 else "{high} to {low}"
        template = f"*{{second}}* has **{{mean}} {side} error** than *{{first}}* ({span})."
    else:
        template = (
            f"*{{second}}* has {{mean}} {side} error than *{{first}}*. The data allow **up to "
            "{high} less**, or up to {low} more."
        )
    names = {"first": label(c.first), "second": capital(label(c.second))}
    return sentence(template, mean=mean, low=low, high=high, **names)


def one_case(run: Run) -> Markup:
    if run.provenance.public_ids:
        return Markup()
    found = run.fragility
    parts = []
    if found.verdict:
        case, without = found.verdict
        parts.append(
            sentence(
                "**One case changes the verdict.** Without {case} the interval is {interval}, "
                "which {zero} zero. That is a reason to check its values, not to remove it.",
                case=run.case_name(case),
                interval=text.estimate(without)[1],
                zero="reaches" if without.verdict == "not_separated" else "excludes",
            )
        )
    if found.sign is not None:
        parts.append(
            sentence(
                "**One case changes the sign.** Without {case} the difference is {mean}{units}.",
                case=run.case_name(found.sign),
                mean=float(found.means[found.sign]),
                units=text.units(run.plan.labels),
            )
        )
    n = len(run.cohort)
    how = (
        f"each of the {n:,} was left out in turn"
        if found.tried == n
        else f"the {found.tried:,} most influential were each left out"
        if found.tried
        else "none moves the difference a tenth of the way needed"
    )
    calm = sentence("No single case changes the verdict or the sign: {how}.", how=how)
    return lines(part.strip() for part in parts or [calm])


def missing(run: Run) -> Markup:
    found = describe.attrition(run.cohort, None)
    if not found["left"]:
        return sentence("Nobody with a baseline lacks a follow-up.")
    gap = (found["left"]["mean"] - found["stayed"]["mean"]) / found["stayed"]["spread"]
    return sentence(
        "{left} had a baseline but no follow-up, and nothing was imputed. Their mean baseline is "
        "{place} that of those analysed. Even equal baselines would not show that their follow-ups "
        "were alike.",
        left=count(found["no_followup"], "case"),
        place=f"{abs(gap):.2f} standard deviations {'above' if gap > 0 else 'below'}"
        if abs(gap) >= 0.005
        else "the same as",
    )


def regression_to_the_mean(run: Run) -> Markup:
    ends, units = run.regression_to_the_mean, text.units(run.plan.labels)
    low, high = ends[0], ends[-1]
    write = text.writer([run.described["change"]["spread"]])
    fading = high["regression"] < 0
    scale = " on the original scale" * (run.plan.scale == "log")
    if abs(high["regression"]) <= 1e-9 * run.described["baseline"]["spread"]:
        return sentence(f"The slope{scale} is 1, so the change does not depend on the baseline.")
    return sentence(
        "From where they started alone, the highest third are expected to {high_move} by "
        "**{high_by}{units}** and the lowest third to {low_move} by **{low_by}{units}**, on top of "
        "everyone's mean change. {meaning} **Do not read it as an effect**: a group picked for its "
        "baselines would show it with no treatment at all.",
        high_move="fall" if fading else "rise",
        low_move="rise" if fading else "fall",
        high_by=write(abs(high["regression"])),
        low_by=write(abs(low["regression"])),
        units=units,
        meaning="That is regression to the mean, together with any narrowing of the spread."
        if fading
        else f"The slope{scale} is not below 1, so any regression to the mean is hidden by a "
        "wider spread.",
    )


def held_out(run: Run) -> str:
    """What each case is forecast from, to follow "Each case was forecast from"."""
    plan = run.plan
    if run.development:
        return f"the {len(run.development.cohort):,} cases of the development cohort"
    if plan.folds:
        whole = ", made of whole clusters" * (plan.hold_out == "cluster")
        return f"the cases outside its own part of {plan.folds} random ones{whole}"
    if plan.hold_out == "cluster":
        return "the cases of all the other clusters"
    return f"the other {len(run.cohort) - 1:,} cases" + ", its own cluster's included" * bool(
        run.cohort.clusters
    )


def method(run: Run) -> Markup:
    """What this plan adds to the general rule."""
    plan, notes = run.plan, [f"Each case is forecast from {held_out(run)}."]
    if plan.folds:
        notes.append("One fit serves a whole fold, and only each error leaves out its own case.")
    if plan.scale == "log":
        offset = f" plus {exact(plan.offset)}" * bool(plan.offset)
        notes.append(
            f"The rule applies to the logarithm of each value{offset}; scores keep the original "
            "unit."
        )
    for side, bound in [("below", plan.floor), ("above", plan.ceiling)]:
        if bound is not None:
            notes.append(f"A value {side} the bound of {exact(bound)} is moved to it.")
    if any(entry.spread for entry in plan.named):
        notes.append(
            "Where the spread follows a column, each error is rescaled to the size of errors "
            "near this case's value."
        )
    return lines([sentence("{notes}", notes=" ".join(notes)).strip(), outside_models(run)])


def outside_models(run: Run) -> Markup:
    supplied = [entry.prediction for entry in run.plan.named if entry.prediction]
    own = [name for name, forecast in run.forecasts.items() if isinstance(forecast, Custom)]
    notes = [
        f"twowave cannot know what the supplied prediction {column} was trained on. If it saw "
        "these follow-ups, its scores here are too good."
        for column in dict.fromkeys(supplied)
    ]
    notes += [
        f"The model behind {label(name)} comes from the plan's own notebook. It is fitted without "
        "the cases that it forecasts, but is not refitted for intervals or checks."
        for name in own
    ]
    return text.notice("From outside.", " ".join(notes)) if notes else Markup()


def resampled(run: Run) -> str:
    """What the bootstrap draws."""
    drawn, units = run.resampled.fixed.bootstrap.units, int(run.cases.units.max()) + 1
    kind = "cluster" if run.cohort.clusters else "case"
    return (
        f"{drawn:,} random groups of {kind}s" if drawn < units else f"the {drawn:,} whole {kind}s"
    )


def interval(run: Run) -> Markup:
    clusters = len(set(run.cohort.clusters or []))
    return sentence(
        "The interval comes from resampling {units}, which are taken to be independent.{few} "
        + ALLOWANCES[run.primary.interval],
        units=resampled(run),
        few=" With so few it is rough." * (0 < clusters < FEW_CLUSTERS),
    )


def coverage(run: Run) -> Markup:
    """Whether each third is covered, by the lesser of chance and what would matter."""
    thirds, level = run.coverage_by_third(), run.plan.level
    if min(third["cases"] for third in thirds) < FEWEST_IN_THIRD:
        return sentence("**Cannot tell.** A third of the baseline has too few cases to judge by.")
    names = list(thirds[0]["coverage"])
    short = {third["third"]: _falling_short(third, level) for third in thirds}
    failing = {name for found in short.values() for name in found}
    if not failing:
        return sentence(
            "**Yes, as far as these cases show.** No forecast's {level} interval falls clearly "
            "short in any third of the baseline. The lowest coverage is {least:.0%}.",
            level=text.level(level),
            least=min(share for third in thirds for share in third["coverage"].values()),
        )
    holding = [label(name) for name in names if name not in failing]
    faults = [_fault(third, found, len(names)) for third, found in short.items() if found]
    fanned = any(entry.spread for entry in run.plan.named)
    return sentence(
        "**{answer}.** {faults}{rest}",
        answer=f"Only for {listing(holding)}" if holding else "No",
        faults=" ".join(faults),
        rest=" A forecast whose spread follows the baseline might do better in a later plan."
        * (not holding and not fanned),
    )


def validation(run: Run) -> Markup:
    if not run.development:
        return Markup()
    renamed = (getattr(run.plan, "validation", None) or {}).get("columns", {})
    both, n = run.validation["people_in_both"], len(run.cohort)
    who = (
        "Without ids, twowave cannot tell whether the same people are in both."
        if both is None
        else f"{'All' if both == n else format(both, ',')} of those people are also in the "
        "development cohort, so for them this tests a later time, not new people."
        if both
        else "Nobody is in both."
    )
    return sentence(
        "The forecasts were fitted to a development cohort of {fitted} cases, and scored on a "
        "**validation** cohort of {n}, which decides the verdict. {who}{columns}",
        fitted=len(run.development.cohort),
        n=n,
        who=who,
        columns="".join(
            f" There, {name} is read from {source}." for name, source in renamed.items()
        ),
    )


def drift(run: Run) -> Markup:
    found, write = run.validation["drift"], text.writer([run.described["followup"]["spread"]])
    moved = [
        f"{write(abs(d['mean']))}{text.units(run.plan.labels)} too "
        f"{'low' if d['mean'] > 0 else 'high'} for {label(name)}"
        for name, d in found.items()
        if d["low"] > 0 or d["high"] < 0
    ]
    if not moved:
        return sentence("**Not clearly.** For every forecast, the drift's interval includes zero.")
    return sentence("**Yes.** On average, forecasts now run {moved}.", moved=listing(moved))


def _falling_short(third: Mapping[str, Any], level: float) -> dict[str, float]:
    chance = 1.645 * (level * (1 - level) / third["cases"]) ** 0.5
    return {name: c for name, c in third["coverage"].items() if c < level - max(chance, 0.05)}


def _fault(third: str, found: Mapping[str, float], forecasts: int) -> str:
    shares: Sequence[str] = [f"{label(name)} covers {share:.0%}" for name, share in found.items()]
    every = f"all {forecasts} forecasts under-cover: " * (len(found) == forecasts > 1)
    return f"In the {third} third of the baseline, {every}{listing(shares)}."
