"""The parts of a plan's page that state its verdict."""

from markupsafe import Markup

from twowave.analysis.run import Run
from twowave.display import provenance, sentences, tables, text
from twowave.display.text import badge, lines, notice, sentence
from twowave.results import wording
from twowave.results.wording import SCORES, capital, label


def summary(run: Run, *cautions: Markup) -> Markup:
    """What a reader needs before anything else. The page shows it first."""
    plan, c = run.plan, run.figures.primary
    write = tables.primary_writer(run)
    mean, interval = text.estimate(c, write)
    parts = [
        "" if run.provenance.locked else not_locked(run),
        Markup('<p class="question">{}</p>').format(plan.question),
        Markup('<div class="verdict" id="verdict">'),
        Markup('<p class="headline">{} {}</p>').format(run.figures.headline, badge("primary")),
        sentence("{conclusion}", conclusion=wording.conclusion(plan, run.primary.verdict)),
        Markup('<p class="estimate">{}: <strong>{}{}</strong> ({} interval {})</p>').format(
            capital(wording.contrast(c.first, c.second)),
            mean,
            text.units(plan.labels),
            text.level(plan.confidence),
            interval,
        ),
        sentences.gain(run),
        sentences.two_values(run),
        sentences.one_case(run),
        sentences.slope_but_no_verdict(run),
        sentences.validation(run),
        sentence(
            "Error here is mean {score} over {cases} cases: {one} for *{first}*, which "
            "{first_does}, and {other} for *{second}*, which {second_does}.",
            score=SCORES[c.score]
            + " (an absolute error for whole distributions)" * (c.score == "crps"),
            cases=len(run.cohort),
            first=label(c.first),
            second=label(c.second),
            first_does=run.forecasts[c.first].description,
            second_does=run.forecasts[c.second].description,
            one=write(run.figures.means[c.first][c.score]),
            other=write(run.figures.means[c.second][c.score]),
        ),
        Markup("</div>"),
        *cautions,
        *provenance.beside_the_verdict(run),
        sentences.outside_models(run),
        sentence("**What may not be claimed**") if plan.limits else "",
        text.bullets(plan.limits),
    ]
    return lines(part.strip() for part in parts)


def decision(run: Run) -> Markup:
    """The plan's three branches, with the one that the interval selects."""
    plan, primary = run.plan, run.primary
    places = {
        "second_better": "wholly above zero",
        "not_separated": "across zero",
        "first_better": "wholly below zero",
    }
    rows = [
        [
            tables.noted(place.capitalize(), badge("found"))
            if key == primary.verdict
            else place.capitalize(),
            wording.conclusion(plan, key),
        ]
        for key, place in places.items()
    ]
    caption = "The plan's rule, with all three of its possible conclusions."
    return lines(
        [
            tables.table(caption, "primary", ["If the interval lies", "Conclude"], rows, "prose"),
            sentence(
                "The primary interval, {interval}{units}, lies {place}. **{conclusion}**",
                interval=text.estimate(primary, tables.primary_writer(run))[1],
                units=text.units(plan.labels),
                place=places[primary.verdict],
                conclusion=wording.conclusion(plan, primary.verdict),
            ),
        ]
    )


def not_locked(run: Run) -> Markup:
    return notice(
        "This is not the locked run.",
        f"It uses seed {run.seed} and {run.resamples:,} resamples, where the plan has "
        f"{run.plan.seed} and {run.plan.resamples:,}. Read all of it as exploratory.",
    )
