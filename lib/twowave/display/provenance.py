"""The parts of a page that say what was locked, what changed since, and what was checked."""

from collections.abc import Collection, Iterable

from markupsafe import Markup

from twowave.analysis.run import Run
from twowave.display import sentences, tables, text
from twowave.display.text import TEMPLATES, badge, digest, lines, macro
from twowave.errors import listing
from twowave.results import wording

Step = tuple[str, str, str]  # planned, done, status
# The keys of a plan that each step carries out.
_CASES = ("data", "validation")
_FORECASTS = (
    *("forecasts", "ordinal", "scale", "offset", "floor", "ceiling", "level"),
    *("hold_out", "folds", "notebook"),
)
_RULE = ("primary contrast", "interval", "confidence", "tie", "margin", "rules", "resample_groups")

order = macro(TEMPLATES / "provenance.html.j2", "order")
checks = macro(TEMPLATES / "provenance.html.j2", "checks")
_changed = macro(TEMPLATES / "verdict.html.j2", "changed")


def planned(run: Run, steps: Iterable[Step] | None = None, note: str = "") -> Markup:
    """Planned against carried out, and then each amendment."""
    plan = run.plan
    bootstrap = (
        f"Bootstrap with seed {plan.seed} and {plan.resamples:,} resamples.",
        f"Seed {run.seed}, {run.resamples:,} resamples.",
        _status(run, ("seed", "resamples")) if run.provenance.locked else "not the locked run",
    )
    rows = [[a, tables.noted(b, badge(c))] for a, b, c in [*(steps or _steps(run)), bootstrap]]
    caption = f"Planned against carried out. “As planned” means as first locked. {note}".strip()
    parts = [tables.table(caption, "", ["The plan says", "Carried out"], rows, "prose")]
    hashes = Markup("Before{}After{}")
    rows = [
        [
            Markup("{} {}").format(a["reason"], badge("amended")),
            tables.noted(
                _changed(a), hashes.format(*(digest(a[k] or "none") for k in ("before", "after")))
            ),
        ]
        for a in run.provenance.amendments(plan)
        if "file" in a
    ]
    if rows:
        caption = "Every amendment to the lock, in order."
        parts.append(tables.table(caption, "", ["Reason given", "What changed"], rows, "prose"))
    return lines(parts)


def _steps(run: Run) -> list[Step]:
    plan, c = run.plan, run.plan.primary
    scale = "the original scale" if plan.scale != "log" else "the log scale"
    if plan.offset:
        scale += f", after adding {text.exact(plan.offset)}"
    if any(entry.scale for entry in plan.named):
        scale += " unless one names its own"
    return [
        (
            f"Forecast {plan.labels.followup} from {plan.labels.baseline}, wherever both exist.",
            f"{len(run.cohort):,} of {run.cohort.flow.people:,} people analysed.",
            _status(run, _CASES),
        ),
        (
            f"Use the {listing(map(wording.label, plan.names))} forecasts, on {scale}, with "
            f"{sentences.bounds(plan) or 'no bounds'}.",
            Markup("Each case forecast from {}.").format(sentences.held_out(run)),
            _status(run, _FORECASTS),
        ),
        (
            f"Decide by the {text.level(plan.confidence)} interval of "
            f"{wording.contrast(c.first, c.second)} in {wording.SCORES[c.score]}.",
            f"The {run.primary.interval} interval, from resampling {sentences.resampled(run)}.",
            _status(run, _RULE),
        ),
    ]


def _status(run: Run, keys: Collection[str]) -> str:
    """Whether an amendment touched those keys of the plan, or the files that they name."""
    status = "as planned"
    for change in run.provenance.lock.amendments:
        if change.changes is not None:
            touched = [c.key.split(".")[0] for c in change.changes]
        elif change.file.endswith((".yaml", ".yml")):
            status, touched = "perhaps amended", []  # its old values are unknown
        else:
            touched = ["notebook" if change.file.endswith((".ipynb", ".py")) else "data"]
        if change.can_move_verdict and any(key in keys for key in touched):
            return "amended"
    return status
