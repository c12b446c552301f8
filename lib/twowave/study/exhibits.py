"""The parts of a page that only the study's plans have."""

from markupsafe import Markup

from twowave.analysis.run import Run
from twowave.display import provenance, tables
from twowave.display.text import lines, sentence
from twowave.results.result import Result
from twowave.study.inputs import Inputs


def inherited_column(inputs: Inputs) -> Markup:
    evidence, matches = inputs.evidence, inputs.matches
    assert evidence is not None and matches is not None
    rows = [
        [id_, *(f"{value:.6f}" for value in values)]
        for id_, *values in evidence.head(tables.FOLD_ROWS).itertuples(index=False)
    ]
    rows.append(["Cases that match", "", *(f"{n} of {len(evidence)}" for n in matches.values())])
    caption = "The inherited “marginal” column beside the two scores it might hold (words)."
    return tables.table(
        caption, "reproduction", ["Case", "Stored", "Raw CRPS", "Additive CRPS"], rows
    )


def planned(run: Run, result: Result) -> Markup:
    study = result.extra["study"]
    steps = [tuple(step.values()) for step in study["steps"]]
    note = "A stand-in is a deviation: a file of ours takes the place of the study's."
    when = sentence(
        "The study gives {when} as the time of its lock. A hash proves what a plan said, not when.",
        when=study["locked"],
    )
    return lines([provenance.planned(run, steps, note), when])
