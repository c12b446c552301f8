"""The study's first page, from the results of its plans."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from twowave.display import marks, plots, text
from twowave.display.canvas import canvas, svg
from twowave.display.figures import row_heights
from twowave.results import wording
from twowave.results.result import Result, read_if_there
from twowave.running.statement import page
from twowave.study.chain import CHAIN, LAST
from twowave.study.schedule import CREDIT

# What the last plan's verdict says of the title's question.
ANSWERS = {
    "not_separated": "The study could not show that it does.",
    "second_better": "Yes, in part.",
    "first_better": "No.",
}


def render(out: Path, files: Mapping[Path, bytes]) -> str:
    """Of the plans just run, and of those that an earlier run left in the same folder."""
    results = {}
    for name in CHAIN:
        path = out / name / "result.json"
        found = (
            Result.of(json.loads(files[path]), path) if path in files else read_if_there(out / name)
        )
        if found and "study" in found.extra:
            results[name] = found
    steps = [_step(name, result) for name, result in results.items()]
    sensitivity = out / "sensitivity" / "report.html"
    return page(
        "index.html.j2",
        Path(__file__).parent,
        steps=steps,
        last=results.get(LAST),
        answers=ANSWERS,
        figure=_figure(results, steps),
        sensitivity=sensitivity in files or sensitivity.exists(),
        not_run=[name for name in CHAIN if name not in results],
        credit=CREDIT,
    )


def _step(name: str, result: Result) -> dict[str, Any]:
    c, number = result.primary, list(CHAIN).index(name) + 1
    return msgspec.to_builtins(c) | {
        "plan": name,
        "number": number,
        "name": f"{number}. {wording.contrast(c.first, c.second)}",
        "result": result,
        "study": result.extra["study"],
        "estimate": text.estimate(c),
        "confidence": text.level(result.settings["confidence"]),
        "contrast": wording.contrast(c.first, c.second),
    }


def _figure(results: Mapping[str, Result], steps: list[dict[str, Any]]) -> str:
    found = {
        m: s["crps"] for result in results.values() for m, s in result.means.items() if s["crps"]
    }
    means, labels = dict(sorted(found.items(), key=lambda item: item[1])), steps[0]["result"].labels
    alt = "Mean CRPS: {}. Primary intervals: {}.".format(
        ", ".join(f"{wording.label(name)} {text.number(mean)}" for name, mean in means.items()),
        "; ".join(f"{step['contrast']}, {step['estimate'][1]}" for step in steps),
    )
    with canvas(row_heights([list(means), steps])) as (above, below):
        plots.methods(means, labels=labels, ax=above)
        plots.contrasts(steps, styles=marks.styles(means), labels=labels, ax=below)
        above.set_title("The forecasts", weight="bold")
        below.set_title("The verdicts", weight="bold")
        return svg(above, "overview", alt)
