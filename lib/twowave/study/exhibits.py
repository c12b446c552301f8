"""The parts of a page that only the study's plans have."""

from markupsafe import Markup

from twowave.display import panels, provenance, tables
from twowave.display.text import lines, notice, sentence
from twowave.study.start import StudyRun


def inherited_column(run: StudyRun) -> Markup:
    evidence, matches = run.inputs.evidence, run.inputs.matches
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


def planned(run: StudyRun) -> Markup:
    study = run.plan.study
    steps = [(step.planned, step.done, step.status) for step in study.steps]
    note = "A stand-in is a deviation: a file of ours takes the place of the study's."
    when = sentence(
        "The study gives {when} as the time of its lock. A hash proves what a plan said, not when.",
        when=study.locked,
    )
    return lines([provenance.planned(run, steps, note), when])


def summary(run: StudyRun) -> Markup:
    caution = run.plan.study.caution
    return panels.summary(run, notice("How to read it.", caution) if caution else Markup())
