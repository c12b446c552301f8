"""Methods and results for an author to paste, from the plan and its result alone."""

from markupsafe import Markup

from twowave import __version__
from twowave.analysis.run import Run
from twowave.display import sentences, tables, text
from twowave.display.text import exact, lines, sentence
from twowave.errors import listing
from twowave.results import wording
from twowave.results.wording import SCORES, label

_INTERVALS = {
    "percentile": "a percentile bootstrap",
    "studentised": "a studentised bootstrap",
    "widened": "a bootstrap widened for skew and for estimation noise",
    "refitted": "a bootstrap that allows for refitting both forecasts",
}


def paragraphs(run: Run) -> Markup:
    parts = [
        sentence("**{title}.** {body}", title=t, body=b)
        for t, b in [("Methods", methods(run)), ("Results", results(run))]
    ]
    return lines(
        [Markup("<blockquote>"), *(part.strip() for part in parts), Markup("</blockquote>")]
    )


def methods(run: Run) -> str:
    plan, c = run.plan, run.plan.primary
    first, second = (
        f"{label(name)}, which {run.forecasts[name].description}" for name in (c.first, c.second)
    )
    bounds = [
        f"a {k} of {exact(v)}"
        for k, v in [("floor", plan.floor), ("ceiling", plan.ceiling)]
        if v is not None
    ]
    score = "continuous ranked probability score (CRPS)" if c.score == "crps" else SCORES[c.score]
    offset = f"log(value + {exact(plan.offset)})" if plan.offset else "the log scale"
    parts = [
        f"We forecast {plan.labels.followup} from {plan.labels.baseline}, and compared two "
        f"probabilistic forecasts: {first}; and {second}.",
        f"Each case was forecast from {sentences.held_out(run)}.",
        f"Slopes were fitted on {offset}." * (plan.scale == "log"),
        f"Forecasts were clipped to {listing(bounds)}." if bounds else "",
        f"The primary outcome was the difference in mean {score}, with its "
        f"{text.level(plan.confidence)} interval from {_INTERVALS[run.primary.interval]} "
        f"({run.resamples:,} resamples of {sentences.resampled(run)}; seed {run.seed}).",
        f"The analysis used twowave {__version__}, under a plan with SHA-256 "
        f"{run.provenance.lock.plan_sha256[:12]}….",
        _locking(run),
    ]
    return " ".join(filter(None, parts))


def results(run: Run) -> str:
    plan, c, found = run.plan, run.figures.primary, run.described
    write, units = tables.primary_writer(run), text.units(plan.labels)
    (mean, interval), level = text.estimate(c, write), text.level(plan.confidence)
    one, other = (write(run.figures.means[name][c.score]) for name in (c.first, c.second))
    gain = ""
    if c.gain is not None and c.gain_low is not None and c.gain_high is not None:
        gain = ", or {} of the first ({} to {})".format(
            *text.shares(c.gain, c.gain_low, c.gain_high)
        )
    slope = "{} ({})".format(*text.slope(found))
    fragile = run.fragility.verdict
    return (
        f"Of {run.cohort.flow.people:,} "
        f"people{' in the validation cohort' * bool(run.development)}, {len(run.cohort):,} had "
        "complete data and were analysed. The unadjusted slope of follow-up on "
        f"baseline{', between logarithms,' * (plan.scale == 'log')} was {slope}. Mean "
        f"{SCORES[c.score]} was {one}{units} for {label(c.first)} and {other} for "
        f"{label(c.second)}: a difference of {mean} ({level} interval {interval}){gain}. "
        f"{wording.conclusion(plan, run.primary.verdict)}"
        + " Leaving out one case changed this verdict."
        * bool(fragile)
    )


def _locking(run: Run) -> str:
    if not run.provenance.locked:
        return "This was not the run that the plan specified."
    blind = run.provenance.lock.history.blind if run.provenance.lock.history else []
    when = "with the outcomes already collected"
    if "data" in blind or "validation" in blind:
        when = f"before any {'validation ' * ('data' not in blind)}outcome was attached"
    changes = len({amendment["reason"] for amendment in run.provenance.amendments(run.plan)})
    return f"The plan was locked {when}" + (
        f", and later had {text.count(changes, 'amendment')}." if changes else "."
    )
