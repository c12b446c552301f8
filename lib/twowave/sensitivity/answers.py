"""The answer to each question of the sensitivity page, and the notes that qualify it."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from twowave.analysis.fragility import Fragility
from twowave.analysis.run import Run
from twowave.core.forecasts.unfitted import Stored
from twowave.display import panels, provenance, tables, text
from twowave.display.text import bullets, digest, lines, notice, sentence
from twowave.errors import listing
from twowave.results import wording
from twowave.results.result import Result
from twowave.results.wording import SCORES, label
from twowave.sensitivity.dropping import Dropped
from twowave.sensitivity.permutation import Permutation
from twowave.sensitivity.seeds import Seeds
from twowave.sensitivity.simultaneous import excludes_zero
from twowave.sensitivity.sizing import FEWEST, TARGET
from twowave.sensitivity.slope_curve import SlopeCurve
from twowave.sensitivity.subject import unit_name


def information(run: Run, found: Permutation) -> Markup:
    unshown = found.p <= 0.05 and run.primary.verdict == "not_separated"
    return sentence(
        "**{answer}.** {as_large} of {shuffles} shuffles gained as much as the real baselines "
        "(p = {p}).{caution}",
        answer="Yes" if found.p <= 0.05 else "Cannot tell",
        as_large=found.as_large,
        shuffles=len(found.shuffled_gains),
        p=text.number(found.p, digits=1 if found.p < 0.01 else 2),
        caution=" But a relation is not skill: the plan's own conclusion stands, that neither "
        "forecast is shown to be better." * unshown,
    )


def information_notes(run: Run, found: Permutation) -> Markup:
    notes = [
        "This asks about the baseline alone, whatever else the plan's forecasts use."
        * bool(run.cohort.columns),
        f"Baselines are shuffled within clusters, and whole clusters trade baselines only with "
        f"others of their size. {found.movable_clusters:,} clusters have such a partner; for the "
        "rest, only the relation within the cluster is tested." * bool(run.cohort.clusters),
        f"To bound the work, this test uses a random {found.cases:,} of the {len(run.cohort):,} "
        "cases, so it can miss a weak relation." * (found.cases < len(run.cohort)),
    ]
    return _note(notes)


def one_case(run: Run, examined: Fragility, found: Dropped) -> Markup:
    if not len(found.cases):
        return sentence("**Cannot tell.** Without any one case, the rest are too few to refit.")
    write, n = tables.primary_writer(run), len(run.cohort)
    if examined.verdict:
        case, without = examined.verdict
        answer = (
            f"Yes.** Without {{decisive}} the verdict would be “{{headline}}”, with an interval of "
            f"{text.estimate(without)[1]}."
        )
        c = run.plan.primary
        named = {
            "decisive": run.case_name(case),
            "headline": wording.headline(without.verdict, c.first, c.second).lower(),
        }
    else:
        tried = "" if examined.tried == n else ", as far as the most influential show"
        answer, named = f"No.** No single case changes the verdict{tried}.", {}
    return sentence(
        f"**{answer} The most influential is {{top}}: without it the difference moves from "
        "{mean} to {without}{units}.",
        top=run.case_name(found.cases[0]),
        mean=write(run.primary.mean),
        without=write(found.means[0]),
        units=text.units(run.plan.labels),
        **named,
    )


def dropped_notes(run: Run, found: Dropped | None, unit: str) -> Markup:
    if found is None:
        return Markup()
    notes, exact = [], int(found.exact.sum())
    if without := found.without_first:
        name = f"{'the cluster of ' * (unit == 'cluster')}{run.case_name(found.cases[0])}"
        notes.append(
            f"Without {name}, the interval would be {text.estimate(without)[1]}"
            f"{text.units(run.plan.labels)}, which "
            f"{'reaches' if without.verdict == 'not_separated' else 'excludes'} zero. That is no "
            "reason to remove it: it was picked out for its effect on the result."
        )
    if exact < len(found.cases):
        notes.append(
            f"Every {unit}'s influence is estimated from its own score and its pull on the fit, "
            f"and the {exact:,} largest are then refitted exactly."
        )
    return _note(
        [*notes, _stored("so it is not refitted here", run.pair().both) * (unit == "case")]
    )


def seeds(run: Run, found: Seeds) -> Markup:
    write, others = text.writer([(run.primary.high - run.primary.low) / 30]), len(found.comparisons)
    return sentence(
        "**{answer}.** The verdict is the same under {same} of {others} other seeds. From seed to "
        "seed, the interval's low end has a standard error of {low}, and its high end of {high}.",
        answer="No" if found.same_verdict == others else "Yes",
        same=found.same_verdict,
        others=others,
        low=write(found.low_error),
        high=write(found.high_error),
    )


def seed_notes(run: Run, found: Seeds) -> Markup:
    notes = [
        f"To bound the work, each seed has {found.resamples:,} resamples. The errors are rescaled "
        f"to the plan's {run.resamples:,}, but the bars and the count are more ragged than the "
        "plan's would be." * (found.resamples < run.resamples),
        "The folds stay those of the plan's own seed." * bool(run.plan.folds),
    ]
    return _note(notes)


def slope(run: Run, found: SlopeCurve) -> Markup:
    write = text.writer(found.crps)
    return sentence(
        "**About {best:z.2f}.** There mean CRPS is {lowest}{units}, against {flat} at a slope of 0 "
        "and {full} at 1.{alone}",
        best=found.best,
        lowest=write(found.crps.min()),
        flat=write(found.at(0)),
        full=write(found.at(1)),
        units=text.units(run.plan.labels),
        alone=" That is with the baseline alone." * bool(run.cohort.columns),
    )


def calibration_notes(run: Run, found: Mapping[str, Any]) -> Markup:
    notes = [
        f"To bound the work, the figures and the parts of CRPS use a random {found['cases']:,} of "
        f"the {len(run.cohort):,} cases, each with its whole fold."
        * (found["cases"] < len(run.cohort)),
        _stored("so it has no distribution to draw", run.forecasts.values()),
    ]
    return _note(notes)


def together(found: Mapping[str, Any]) -> Markup:
    clear = [c for c in found["contrasts"] if excludes_zero(c["alone"])]
    kept, lost = ([_name(c) for c in clear if excludes_zero(c) == side] for side in (True, False))
    if not clear:
        return sentence("**There is nothing to survive.** No contrast excludes zero, even alone.")
    return sentence(
        "**{answer}.**{kept}{lost}",
        answer="Only some" if kept and lost else "Yes" if kept else "No",
        kept=f" Still clear of zero: {listing(kept)}." if kept else "",
        lost=f" Clear alone, but not together: {listing(lost)}." if lost else "",
    )


def size(run: Run, found: Mapping[str, Any]) -> Markup:
    estimate, low, high = (found[f"units_{key}"] for key in ("needed", "low", "high"))
    if low is None:
        return sentence("**Cannot tell.** This cohort shows no difference to plan for.")
    if estimate is None:
        template = (
            "**Cannot tell.** This cohort shows no gain for *{leader}*. If it has one, {target} "
            "power would take at least {low} {unit}s."
        )
    elif high is None:
        template = (
            "**Cannot tell.** The best guess for {target} power to show that *{leader}* is better "
            "is {estimate} {unit}s. It could be as few as {low}, or no number might do, since this "
            "cohort leaves open that there is no gain."
        )
    elif high == FEWEST:
        template = "**As few as {estimate} {unit}s** would give *{leader}* {target} power to win."
    else:
        template = (
            "**About {estimate} {unit}s** for {target} power to show that *{leader}* is better. "
            "This cohort leaves open anything from {low} to {high} ({level} range)."
        )
    return sentence(
        template,
        estimate=estimate,
        low=low,
        high=high,
        unit=unit_name(run),
        leader=label(found["leader"]),
        target=text.level(TARGET),
        level=text.level(run.plan.confidence),
    )


def summary(run: Run, answers: Sequence[tuple[str, Markup]]) -> Markup:
    """The top of the sensitivity page: the verdict as it stands, and each section's answer."""
    c, (mean, interval) = run.plan.primary, text.estimate(run.primary)
    items = (Markup("<p><em>{}</em></p>{}").format(question, a.strip()) for question, a in answers)
    return lines(
        [
            notice(
                "Exploratory.",
                "Nothing on this page was in the locked plan, and none of it changes the verdict.",
            ),
            "" if run.provenance.locked else panels.not_locked(run),
            sentence(
                "The plan asked: *{question}* It concluded: **{conclusion}**",
                question=run.plan.question,
                conclusion=wording.conclusion(run.plan, run.primary.verdict),
            ),
            sentence(
                "That rests on the *primary contrast*: the mean {score} of *{first}*, which "
                "{first_does}, less that of *{second}*, which {second_does}. It is {mean}{units} "
                "({level} interval {interval}) over {cases} cases.",
                score=SCORES[c.score],
                first=label(c.first),
                second=label(c.second),
                first_does=run.forecasts[c.first].description,
                second_does=run.forecasts[c.second].description,
                mean=mean,
                units=text.units(run.plan.labels),
                level=text.level(run.plan.confidence),
                interval=interval,
                cases=len(run.cohort),
            ),
            *provenance.beside_the_verdict(run),
            Markup('<div class="answers">'),
            bullets(items, "ol"),
            Markup("</div>"),
        ]
    )


def sources(run: Run, result: Result) -> Markup:
    """What the sensitivity page was made from."""
    checks = (
        Markup("{}.{}").format(check.name, digest(check.sha256))
        for check in run.provenance.hash_checks()
    )
    return lines(
        [
            sentence(
                "This page passed the same checks as the plan's report, and scored the cases "
                "afresh."
            ),
            bullets(checks),
            provenance.recipes(result),
            provenance.made_with(result),
        ]
    )


def _name(contrast: Mapping[str, Any]) -> str:
    return (
        f"{wording.contrast(contrast['first'], contrast['second'])} in {SCORES[contrast['score']]}"
    )


def _stored(consequence: str, among: Any) -> str:
    names = [label(forecast.name) for forecast in among if isinstance(forecast, Stored)]
    return " ".join(f"Only the scores of {name} are at hand, {consequence}." for name in names)


def _note(notes: Sequence[str]) -> Markup:
    return sentence("{notes}", notes=" ".join(filter(None, notes))) if any(notes) else Markup()
