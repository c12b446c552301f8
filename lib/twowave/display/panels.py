"""The parts that every plan's page has: its summary, its verdict and its provenance."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from twowave.analysis.session import Run
from twowave.core.intervals.comparison import Comparison
from twowave.display import tables, text, wording
from twowave.display.text import badge, lines, number, sentence
from twowave.display.wording import MEANINGS, METHODS, SCORES
from twowave.plans.plan import Plan, Step

Result = Mapping[str, Any]


def summary(run: Run, result: Result) -> Markup:
    """What a reader needs before anything else. The page shows it first."""
    plan, primary = run.plan, run.plan.primary
    record = next(contrast for contrast in result["contrasts"] if contrast["primary"])
    mean, interval = text.estimate(record)
    first, second = (result["methods"][m][primary.score] for m in (primary.first, primary.second))
    return lines(
        [
            "" if run.locked else _not_locked(run),
            Markup('<p class="question">{}</p>').format(plan.question),
            Markup('<div class="verdict">'),
            Markup('<p class="headline">{} {}</p>').format(
                wording.headline(result["verdict"], primary.first, primary.second), badge("primary")
            ),
            sentence("{conclusion}", conclusion=result["conclusion"]),
            Markup('<p class="estimate">{}: <strong>{}{}</strong> ({} interval {})</p>').format(
                wording.contrast(primary.first, primary.second).capitalize(),
                mean,
                text.units(plan.labels),
                text.level(plan.confidence),
                interval,
            ),
            sentence(
                "That is a difference in mean {score}, a measure of forecast error, over {cases} "
                "cases: {one} for *{first}*, which {first_does}, and {other} for *{second}*, "
                "which {second_does}.",
                score=SCORES[primary.score],
                cases=result["cases"],
                first=METHODS[primary.first],
                second=METHODS[primary.second],
                first_does=MEANINGS[primary.first],
                second_does=MEANINGS[primary.second],
                one=number(first, min(first, second), 4),
                other=number(second, min(first, second), 4),
            ),
            Markup("</div>"),
            *(notice("Amended.", amendment["reason"]) for amendment in run.amendments),
            sentence("**What may not be claimed**") if plan.limits else "",
            bullets(plan.limits),
        ]
    )


def decision(plan: Plan, primary: Comparison) -> Markup:
    """The plan's three branches, with the one that the interval selects."""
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
                interval=text.estimate(primary)[1],
                units=text.units(plan.labels),
                place=places[primary.verdict],
                conclusion=wording.conclusion(plan, primary.verdict),
            ),
        ]
    )


def planned(run: Run) -> Markup:
    """Planned against carried out, amendments included."""
    plan, lock = run.plan, run.lock
    steps = plan.study.steps if plan.study else _steps(run)
    rows = [[step.planned, tables.noted(step.done, badge(step.status))] for step in steps]
    rows.append(
        [
            f"Bootstrap with seed {plan.seed} and {plan.resamples:,} resamples.",
            tables.noted(
                f"Seed {lock.seed}, {lock.resamples:,} resamples.",
                badge("as planned" if run.locked else "not the locked run"),
            ),
        ]
    )
    rows += [
        [
            Markup("{} as locked: {}").format(change.file, digest(change.before)),
            tables.noted(
                Markup("{} {}").format(change.reason, digest(change.after)), badge("amended")
            ),
        ]
        for change in lock.amendments
    ]
    caption = "Planned against carried out."
    if plan.study:
        caption += " A stand-in is a deviation: a file of ours takes the place of the study's."
    return tables.table(caption, "", ["Planned", "Carried out"], rows, "prose")


def checks(run: Run, result: Result) -> Markup:
    items = [
        Markup("<li>{} <span>{}{}.{}</span></li>").format(
            badge(check["status"]),
            check["name"],
            f" ({check['note']})" if check["note"] else "",
            digest(check["sha256"]),
        )
        for check in result["checks"]
    ]
    study = run.plan.study
    return lines(
        [
            Markup('<ul class="checks">'),
            *items,
            Markup("</ul>"),
            sentence(
                "Hashes are SHA-256. A hash proves what a plan said, not when it said it. {when}",
                when=f"The study gives {study.locked} as the time of its lock."
                if study
                else "To show that the plan came first, deposit it with a third party.",
            ),
            made_with(result),
            sentence("Locked with twowave {v}.", v=run.lock.locked_with)
            if run.lock.locked_with
            else "",
        ]
    )


def made_with(result: Result) -> Markup:
    return sentence(
        "Seed {seed:d}, {resamples} resamples. Made with {packages}.",
        packages=text.listing(f"{name} {version}" for name, version in result["packages"].items()),
        **result["settings"],
    )


def _steps(run: Run) -> Sequence[Step]:
    plan, cohort = run.plan, run.cohort
    bounds = [
        f"a {name} of {text.exact(bound)}"
        for name, bound in [("floor", plan.floor), ("ceiling", plan.ceiling)]
        if bound is not None
    ]
    scale = f"log(value + {text.exact(plan.offset)})" if plan.offset else "log"
    unit = "clusters" if cohort.clusters else "cases"
    units = len(set(cohort.clusters or cohort.ids))
    return [
        Step(
            f"Forecast {plan.labels.followup} from {plan.labels.baseline}, wherever both exist.",
            f"{len(cohort):,} cases used, {len(cohort.dropped):,} dropped.",
        ),
        Step(
            f"Use the {text.listing(METHODS[name] for name in plan.forecasts)} forecasts, on the "
            f"{scale if plan.scale == 'log' else 'original'} scale, with "
            f"{text.listing(bounds or ['no bounds'])}.",
            f"Each case forecast from the other {len(cohort) - 1:,}.",
        ),
        Step(
            f"Decide by the {plan.interval} {text.level(plan.confidence)} interval of "
            f"{wording.contrast(plan.primary.first, plan.primary.second)}, over whole {unit}.",
            f"{units:,} {unit} resampled.",
        ),
    ]


def _not_locked(run: Run) -> Markup:
    return notice(
        "This is not the locked run.",
        f"It uses seed {run.lock.seed} and {run.lock.resamples:,} resamples, where the plan has "
        f"{run.plan.seed} and {run.plan.resamples:,}. Read all of it as exploratory.",
    )


def notice(title: str, body: str) -> Markup:
    return Markup('<p class="notice"><strong>{}</strong> {}</p>').format(title, body)


def bullets(items: Iterable[str]) -> Markup:
    listed = [Markup("<li>{}</li>").format(item) for item in items]
    return lines([Markup("<ul>"), *listed, Markup("</ul>")] if listed else [])


def digest(sha256: str) -> Markup:
    return Markup(' <code class="hash">{}</code>').format(sha256) if sha256 else Markup()
