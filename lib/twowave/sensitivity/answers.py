"""The summary and the provenance of the sensitivity page."""

from collections.abc import Sequence

from markupsafe import Markup

from twowave.display import text, wording
from twowave.display.panels import Result, bullets, digest, made_with, notice
from twowave.display.text import lines, sentence
from twowave.display.wording import SCORES
from twowave.plans.plan import Plan


def summary(plan: Plan, result: Result, answers: Sequence[Markup]) -> Markup:
    """The top of the sensitivity page: the verdict as it stands, and each section's answer."""
    contrast, (mean, interval) = plan.primary, text.estimate(result["contrast"])
    locked = plan.is_locked_run(**result["settings"])
    return lines(
        [
            notice(
                "Exploratory.",
                "Nothing on this page was in the locked plan, and none of it changes the verdict.",
            ),
            ""
            if locked
            else notice("This is not the locked run.", "Its seed or resamples differ."),
            sentence(
                "The plan asked: *{question}* It concluded: **{conclusion}** That rests on "
                "{contrast}, a difference in mean {score} of {mean}{units} ({level} interval "
                "{interval}) over {cases} cases.",
                question=plan.question,
                conclusion=result["conclusion"],
                contrast=wording.contrast(contrast.first, contrast.second),
                score=SCORES[contrast.score],
                mean=mean,
                units=text.units(plan.labels),
                level=text.level(plan.confidence),
                interval=interval,
                cases=result["cases"],
            ),
            Markup('<ol class="answers">'),
            *(Markup("<li>{}</li>").format(answer.strip()) for answer in answers),
            Markup("</ol>"),
        ]
    )


def sources(result: Result) -> Markup:
    """What the sensitivity page was made from."""
    return lines(
        [
            sentence("This page read two files. The audit's scores reproduce under the plan."),
            bullets(
                Markup("{}{}").format(name, digest(sha)) for name, sha in result["hashes"].items()
            ),
            made_with(result),
        ]
    )
