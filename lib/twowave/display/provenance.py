"""The parts of a page that say what was locked, what changed since, and what was checked."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from markupsafe import Markup

from twowave.analysis.run import Run
from twowave.display import sentences, tables, text
from twowave.display.text import badge, digest, lines, notice, sentence
from twowave.errors import listing
from twowave.plans import amendments
from twowave.results import wording
from twowave.results.result import FIGURES, Result

Step = tuple[str, str, str]  # planned, done, status
Amendment = Mapping[str, Any]


def beside_the_verdict(run: Run) -> list[Markup]:
    """Each amendment that can move the verdict. Those that cannot are listed further down."""
    return [
        notice("Amended.", Markup(" ").join([_stop(a["reason"]), *what_changed(a, brief=True)]))
        for a in run.provenance.amendments(run.plan)
        if a.get("can_move_verdict", True)
    ]


def what_changed(amendment: Amendment, *, brief: bool = False) -> list[str]:
    """If `brief`, only the keys that can move the verdict."""
    if "file" not in amendment:  # declared in the plan itself
        return []
    file, keys, cases = amendment["file"], amendment["changes"], amendment["cases"]
    parts: list[str]
    if keys is not None:
        parts = [
            Markup("<code>{}</code> was {} and is now {}.").format(
                c["key"], *map(_value, (c["old"], c["new"]))
            )
            for c in keys
            if not brief or amendments.can_move_verdict(c["key"])
        ] or ["Only its comments or layout changed."]
    elif cases is not None:
        parts = [
            "In {}, {came:,} cases came, {went:,} went and {changed:,} changed.".format(
                file, **cases
            )
        ]
    elif file.endswith(".ipynb"):
        parts = [f"The code of {file} changed."]
    else:
        parts = [f"{file} changed. Its old values are unknown: the earlier lock kept only a hash."]
    if verdict := amendment["earlier_verdict"]:
        parts.append(f"The verdict before was: {_earlier_headline(amendment, verdict)}.")
    return parts


def planned(run: Run, steps: Iterable[Step] | None = None, note: str = "") -> Markup:
    """Planned against carried out, and then each amendment."""
    plan = run.plan
    status = _status(run, "seed", "resamples") if run.provenance.locked else "not the locked run"
    bootstrap = (
        f"Bootstrap with seed {plan.seed} and {plan.resamples:,} resamples.",
        f"Seed {run.seed}, {run.resamples:,} resamples.",
        status,
    )
    rows = [[a, tables.noted(b, badge(c))] for a, b, c in [*(steps or _steps(run)), bootstrap]]
    caption = f"Planned against carried out. “As planned” means as first locked. {note}".strip()
    parts = [tables.table(caption, "", ["The plan says", "Carried out"], rows, "prose")]
    rows = [
        [
            Markup("{} {}").format(amendment["reason"], badge("amended")),
            Markup(" ").join(what_changed(amendment))
            + Markup("<br><small>Before{}After{}</small>").format(
                *(digest(amendment[side] or "none") for side in ("before", "after"))
            ),
        ]
        for amendment in run.provenance.amendments(run.plan)
        if "file" in amendment
    ]
    if rows:
        caption = "Every amendment to the lock, in order."
        parts.append(tables.table(caption, "", ["Reason given", "What changed"], rows, "prose"))
    return lines(parts)


def order(run: Run) -> Markup:
    steps = run.provenance.lock.history.steps if run.provenance.lock.history else []
    return lines(
        [
            text.bullets(
                steps or ["The plan was locked together with its data, outcomes included."], "ol"
            ),
            sentence(
                "That order is the lock's own account. A hash proves what a plan said, not when. "
                "Only a deposit with a third party, such as a registry, can prove that it came "
                "first."
            ),
        ]
    )


def checks(run: Run, result: Result) -> Markup:
    items = [
        Markup("<li>{} <span>{}{}.{}</span></li>").format(
            badge(check.status),
            check.name,
            f" ({check.note})" * bool(check.note),
            digest(check.sha256),
        )
        for check in result.checks
    ]
    version = run.provenance.lock.locked_with
    return lines(
        [
            Markup('<ul class="checks">'),
            *items,
            Markup("</ul>"),
            recipes(result),
            made_with(result),
            sentence("Locked with twowave {version}.", version=version) if version else "",
        ]
    )


def recipes(result: Result) -> Markup:
    """How to reproduce each kind of hash that the page shows."""
    parts = [
        "Each hash is a SHA-256. For a file, `sha256sum FILE` reproduces it; a plan must first "
        "have LF line ends and no byte-order mark."
    ]
    if "code" in result.hashes or any(name.endswith(".ipynb") for name in result.hashes):
        parts.append(
            "Code is hashed without its comments, docstrings and blank lines: `twowave hash FILE "
            "...` prints that hash for each module or notebook, in the form of `sha256sum`."
        )
    if "code" in result.hashes:
        parts.append(
            "The one hash of all the code is that of those printed lines, for the files under "
            "`code_sha256` in the lock, in that order."
        )
    if any(check.sha256 == result.hashes.get("figures") for check in result.checks):
        keys = ", ".join(key for key in FIGURES if key in result.content)
        parts.append(
            "The hash of the figures is that of Python's `json.dumps(..., sort_keys=True)` of "
            f"these keys of `result.json`: {keys}."
        )
    return sentence(" ".join(parts))


def made_with(result: Result) -> Markup:
    return sentence(
        "Seed {seed:d}, {resamples} resamples. Made with {packages}.",
        packages=listing(f"{name} {version}" for name, version in result.packages.items()),
        **result.settings,
    )


def _steps(run: Run) -> list[Step]:
    plan, c = run.plan, run.plan.primary
    bounds = [
        f"a {name} of {text.exact(bound)}"
        for name, bound in [("floor", plan.floor), ("ceiling", plan.ceiling)]
        if bound is not None
    ]
    scale = f"log(value + {text.exact(plan.offset)})" if plan.offset else "log"
    own_scale = " unless one names its own" * any(entry.scale for entry in plan.named)
    return [
        (
            f"Forecast {plan.labels.followup} from {plan.labels.baseline}, wherever both exist.",
            f"{len(run.cohort):,} of {run.cohort.flow.people:,} people analysed.",
            _status(run, "data", "validation", inputs=True),
        ),
        (
            f"Use the {listing(map(wording.label, plan.names))} forecasts, on the "
            f"{scale if plan.scale == 'log' else 'original'} scale{own_scale}, with "
            f"{listing(bounds or ['no bounds'])}.",
            f"Each case forecast from {sentences.held_out(run)}.",
            _status(
                run,
                "forecasts",
                "scale",
                "offset",
                "floor",
                "ceiling",
                "level",
                "hold_out",
                "folds",
                "notebook",
            ),
        ),
        (
            f"Decide by the {text.level(plan.confidence)} interval of "
            f"{wording.contrast(c.first, c.second)} in {wording.SCORES[c.score]}.",
            f"The {run.primary.interval} interval, from resampling {sentences.resampled(run)}.",
            _status(
                run, "primary contrast", "interval", "confidence", "tie", "rules", "resample_groups"
            ),
        ),
    ]


def _status(run: Run, *sections: str, inputs: bool = False) -> str:
    """Whether an amendment touched those keys of the plan or, with `inputs`, its data."""
    status = "as planned"
    for change in run.provenance.lock.amendments:
        if change.changes is not None:
            touched = any(c.key.split(".")[0] in sections for c in change.changes)
        elif change.file.endswith((".yaml", ".yml")):
            status, touched = "perhaps amended", False  # its old values are unknown
        else:
            touched = "notebook" in sections if change.file.endswith(".ipynb") else inputs
        if touched and change.can_move_verdict:
            return "amended"
    return status


def _earlier_headline(amendment: Amendment, verdict: str) -> str:
    """In terms of the primary contrast as it then stood."""
    pair = amendment["earlier_contrast"]
    headline = wording.headline(verdict, *pair)
    return f"{headline[0].lower()}{headline[1:]} ({wording.contrast(*pair)})"


def _stop(reason: str) -> str:
    return reason if reason.endswith((".", "!", "?")) else f"{reason}."


def _value(value: Any) -> Markup:
    if value is None:
        return Markup("not set")
    shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return Markup("<q>{}</q>").format(shown)
