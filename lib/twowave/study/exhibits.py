"""What only the study shows: some parts of its reports, and its first page."""

import json
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import asdict

from twowave.display import marks, plots, text
from twowave.display.canvas import canvas, svg
from twowave.display.figures import row_heights
from twowave.results import wording
from twowave.results.result import Result, read_if_there
from twowave.running import forms
from twowave.study.chain import CHAIN
from twowave.study.schedule import CREDIT

TEMPLATE = Path(__file__).with_suffix(".html.j2")
inherited_column = text.macro(TEMPLATE, "inherited_column")
planned = text.macro(TEMPLATE, "planned")
unplanned = text.macro(TEMPLATE, "unplanned")


def index(out: Path, files: Mapping[Path, bytes]) -> str:
    """Of the plans just run, and of those that an earlier run left in the same folder."""
    results = {}
    for name in CHAIN:
        made = files.get(out / name / "result.json")
        found = Result.of(json.loads(made), name) if made else read_if_there(out / name)
        if found and "study" in found.extra:
            results[name] = found
    sensitivity = out / "sensitivity" / "report.html"
    return forms.fill(
        "study/index.html.j2",
        chain=list(CHAIN),
        results=results,
        figure=_figure(results),
        sensitivity=sensitivity in files or sensitivity.exists(),
        restated=text.macro(TEMPLATE, "restated")(),
        credit=CREDIT,
        text=text,
    )


def _figure(results: Mapping[str, Result]) -> str:
    crps: dict[str, float] = {}
    steps, intervals = [], []
    for name, result in results.items():
        c, labels = result.primary, result.labels
        crps |= {method: means["crps"] for method, means in result.means.items() if means["crps"]}
        contrast = wording.contrast(c.first, c.second)
        steps.append(asdict(c) | {"name": f"{list(CHAIN).index(name) + 1}. {contrast}"})
        intervals.append(f"{contrast}, {text.estimate(c)[1]}")
    means = dict(sorted(crps.items(), key=lambda item: item[1]))
    scores = [f"{wording.label(name)} {text.number(mean)}" for name, mean in means.items()]
    alt = f"Mean CRPS: {', '.join(scores)}. Primary intervals: {'; '.join(intervals)}."
    with canvas(row_heights([list(means), steps])) as (above, below):
        plots.methods(means, labels=labels, ax=above)
        plots.contrasts(steps, styles=marks.styles(means), labels=labels, ax=below)
        above.set_title("The forecasts", weight="bold")
        below.set_title("The verdicts", weight="bold")
        return svg(above, "overview", alt)
