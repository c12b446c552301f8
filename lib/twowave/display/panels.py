"""The parts of a plan's page that state its verdict."""

from markupsafe import Markup

from twowave.analysis.run import Run
from twowave.display import tables, text
from twowave.display.text import badge, lines, sentence
from twowave.results.result import Result

_PLACES = {
    "second_better": "wholly above zero",
    "not_separated": "across zero",
    "first_better": "wholly below zero",
}


def summary(run: Run, result: Result | None = None) -> Markup:
    """For Jupyter. A page leaves it out, since its frame opens with the same."""
    return lines([text.FRAMED, text.top(result or run.result), text.FRAMED])


def decision(run: Run) -> Markup:
    """The plan's three branches, with the one that the interval selects."""
    found = run.primary.verdict
    rows = [
        [
            tables.noted(place.capitalize(), badge("found"))
            if key == found
            else place.capitalize(),
            run.conclusion(key),
        ]
        for key, place in _PLACES.items()
    ]
    caption = "The plan's rule, with all three of its possible conclusions."
    return lines(
        [
            tables.table(caption, "primary", ["If the interval lies", "Conclude"], rows, "prose"),
            sentence(
                "The primary interval, {interval}{units}, lies {place}. **{conclusion}** {caveats}",
                interval=text.estimate(run.primary, text.primary_writer(run.figures))[1],
                units=text.units(run.plan.labels),
                place=_PLACES[found],
                conclusion=run.conclusion(found),
                caveats=" ".join(run.caveats),
            ),
        ]
    )
