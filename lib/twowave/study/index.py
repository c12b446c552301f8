"""The study's first page, from the results of its plans."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from twowave.display import plots, text, wording
from twowave.display.canvas import canvas, svg
from twowave.plans.plan import Labels
from twowave.running.pages import TEMPLATES
from twowave.study.chain import CHAIN


def render(results: Mapping[str, Mapping[str, Any]], *, sensitivity: bool) -> str:
    """`results` holds the plans that have been run, in order."""
    steps: list[dict[str, Any]] = []
    means: dict[str, float] = {}
    for name, result in results.items():
        primary = next(contrast for contrast in result["contrasts"] if contrast["primary"])
        contrast = wording.contrast(primary["first"], primary["second"])
        steps.append(
            {
                **primary,
                "plan": name,
                "number": list(CHAIN).index(name) + 1,
                "name": f"{list(CHAIN).index(name) + 1}. {contrast}",
                "result": result,
                "headline": wording.headline(
                    result["verdict"], primary["first"], primary["second"]
                ),
                "estimate": text.estimate(primary),
                "confidence": text.level(result["settings"]["confidence"]),
                "contrast": contrast,
            }
        )
        means |= {m: found["crps"] for m, found in result["methods"].items() if found["crps"]}
    means = dict(sorted(means.items(), key=lambda item: item[1]))
    labels = Labels(**steps[0]["result"]["labels"])
    alt = "Mean CRPS: {}. Primary intervals: {}.".format(
        ", ".join(f"{wording.METHODS[name]} {text.number(mean)}" for name, mean in means.items()),
        "; ".join(f"{step['contrast']}, {step['estimate'][1]}" for step in steps),
    )
    with canvas([0.42 * len(means), 0.42 * len(steps)]) as (above, below):
        plots.methods(means, labels=labels, ax=above).set_title("The forecasts", weight="bold")
        plots.contrasts(steps, labels=labels, ax=below).set_title("The verdicts", weight="bold")
        drawn = svg(above, "overview", alt)

    environment = Environment(loader=FileSystemLoader(TEMPLATES), undefined=StrictUndefined)
    html = environment.get_template("index.html.j2").render(
        steps=steps,
        figure=drawn,
        unit=labels.unit,
        sensitivity=sensitivity,
        not_run=[name for name in CHAIN if name not in results],
    )
    return html.strip() + "\n"
