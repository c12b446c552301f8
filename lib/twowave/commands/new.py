"""twowave new"""

import os
import re
import tempfile
import warnings
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from copy import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from twowave.analysis import describe, soundness
from twowave.cohorts import frames, reader, screen
from twowave.cohorts.cohort import Waves
from twowave.commands import arguments
from twowave.core import library
from twowave.core.forecasts.ordinal import PILE, Ordinal
from twowave.errors import Refusal, refusing_os_errors
from twowave.plans import documents, guards, locks
from twowave.plans.data import READING, Data
from twowave.plans.plan import CohortPlan, Labels
from twowave.results.publishing import publish
from twowave.running import forms, jobs

NOTEBOOK = "report.ipynb"
FRAME = Path("The frame")  # what messages call it
FEWEST_PILED, SKEWED = 4, 2
_UNSET = msgspec.to_builtins(Data(file="", baseline="\0", followup=""))


class Choices(documents.Record, frozen=True, kw_only=True):
    """What `new` is told, besides how to read the data."""

    covariates: list[str] = msgspec.field(default_factory=list)
    by: str | None = None
    measure: str | None = None
    margin: float | None = None
    floor: float | None = None
    ceiling: float | None = None
    scale: str = "identity"
    offset: float = 0.0
    unit: str = ""
    title: str | None = None
    seed: int = 1
    notebook: bool = False

    def __post_init__(self) -> None:
        if self.measure not in (None, "ordinal", "continuous"):
            raise ValueError(f"measure is ordinal or continuous, not {self.measure!r}")

    @property
    def declared(self) -> list[str]:
        return [*self.covariates, *filter(None, [self.by])]


def new(
    folder: str | Path,
    data: pd.DataFrame | str | Path,
    *,
    baseline: Any,
    followup: Any,
    id: Any = None,
    covariates: Sequence[Any] | str = (),
    by: Any = None,
    **options: Any,
) -> Path:
    """Write a plan that is ready to lock, without showing any outcome, and return its path.

    Args:
        data: A file, or a frame, which is then saved beside the plan and kept out of Git.
        baseline, followup: Two columns or, with `wave=` and `value=`, two waves.
        id: A column. By default a frame's named index, or else the cases are numbered.
        covariates, by: Columns to allow for, and one whose groups each get their own line.
        options: `measure`, `margin`, `floor`, `ceiling`, `scale`, `offset`, `unit`, `title`, `seed`
            and `notebook`, as for `twowave new`, and any key of a plan's `data`, such as `cluster`.
    """
    chosen = {key: options.pop(key) for key in Choices.__struct_fields__ if key in options}
    as_text = partial(_as_text, list(getattr(data, "columns", [])))
    chosen["covariates"] = as_text([covariates] if isinstance(covariates, str) else [*covariates])
    chosen["by"] = as_text(by[0] if isinstance(by, list) and len(by) == 1 else by)
    plain = {key: v.item() if isinstance(v, np.generic) else v for key, v in chosen.items()}
    choices = documents.convert(plain, Choices, "The options")
    keys = {"baseline": baseline, "followup": followup, "id": id, **options}
    for key in keys.keys() & {"missing", "keep", "categories", "numbers"}:
        keys[key] = np.atleast_1d(np.array(keys[key], object)).tolist()
    keys, content = as_text(keys), None
    if isinstance(data, pd.DataFrame):
        content, keys = frames.saved(data, keys, choices.declared)
    elif isinstance(data, str | os.PathLike):
        keys["file"] = os.fspath(data)
    else:
        raise Refusal(f"data must be a DataFrame or a file's path, not a {type(data).__name__}.")
    with refusing_os_errors():
        plan, waves, _ = _write(Path(folder), keys, choices, content)
    for sentence in soundness.wild(plan, waves) if waves else []:
        warnings.warn(sentence, stacklevel=2)
    return Path(folder, "plan.yaml")


def main(options: Namespace) -> int:
    options.by, *others = dict.fromkeys(options.by or [None])
    if others:
        raise Refusal("--by takes one column. Give any other as a --covariate.")
    choices = Choices(**{key: getattr(options, key) for key in Choices.__struct_fields__})
    plan, waves, why = _write(options.folder, arguments.settings(options), choices)
    wild = soundness.wild(plan, waves) if waves else []
    found = {"plan": plan, "waves": waves, "why": why, "wild": wild}
    print(forms.fill("commands/new.txt.j2", found, options=options, np=np, set=set), end="")
    return 0


def for_new_plan(keys: dict[str, Any]) -> Data:
    return documents.convert({"round_floats": True, "as_shown": True} | keys, Data, "The options")


def _write(
    folder: Path, keys: dict[str, Any], choices: Choices, frame: bytes | None = None
) -> tuple[CohortPlan, Waves | None, str]:
    """The plan, its cohort if there is one yet, and why its primary contrast is ordinal."""
    typed, plan_file, files = for_new_plan(keys), folder / "plan.yaml", {}
    if choices.notebook:
        template = jobs.template("cohort.ipynb").read_bytes()
        named = template.replace(b"plan_file = None", b'plan_file = \\"plan.yaml\\"', 1)
        files[folder / NOTEBOOK] = named
    if frame is not None:
        files[folder / typed.file] = frame
    for path in (plan_file, locks.beside(plan_file), *files):
        if path.exists():
            raise Refusal(f"{path} already exists. Edit the plan, or choose another folder.")
    if frame is None:
        there = guards.has_come(typed, Path())
        waves = reader.read(Path(), typed, choices.declared) if there else None
        data = _relative(_recorded(typed, waves), folder)
    else:
        waves = _read_frame(frame, typed, choices)
        data = _recorded(typed, waves)
    why = _why_ordinal(choices, typed, waves)
    text = _plan_text(folder, data, choices, waves, why)
    plan = documents.parse(text, CohortPlan, "The options")
    if waves:
        screen.require_no_codes(waves)
        soundness.admit(waves, plan)
    soundness.require_sound(plan, {"data": waves} if waves else {})
    publish({plan_file: text.encode(), **files}, private=files.keys() & {folder / frames.FILE})
    return plan, waves, why


def _as_text(columns: list[Any], value: Any) -> Any:
    """A plan holds names and codes as text, be they 1984, -99 or a pivoted column's tuple."""
    if isinstance(value, tuple) and value in columns:
        return str(value)
    if isinstance(value, dict):
        return {str(key): _as_text(columns, inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_text(columns, inner) for inner in value]
    if np.ndim(value):
        raise Refusal(f"Name each column of the data, not its values in a {type(value).__name__}.")
    return None if value is None else str(value)


def _read_frame(frame: bytes, typed: Data, choices: Choices) -> Waves:
    """As the file that it will be, though nothing is written in the user's folder until it fits."""
    with tempfile.TemporaryDirectory(prefix="twowave-") as scratch:
        (path := Path(scratch, typed.file)).write_bytes(frame)
        try:
            waves = reader.read(Path(scratch), typed, choices.declared)
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(path), str(FRAME))) from None
    origins = {name: replace(origin, path=FRAME) for name, origin in waves.origins.items()}
    return replace(waves, origins=origins)


def _recorded(typed: Data, waves: Waves | None) -> Data:
    """The `data` that the plan should record."""
    if waves is None:
        return typed
    if np.isnan(waves.followup).all():  # the file that has the outcomes may be saved otherwise
        return replace(waves.data, **{key: getattr(typed, key) for key in READING})
    return waves.data


def _relative(data: Data, folder: Path) -> Data:
    paths: dict[str, Any] = {}
    for key in ("file", "followup_file"):
        if file := getattr(data, key):
            path = Path(file).resolve()
            with suppress(ValueError):  # on Windows, no relative path leads to another drive
                path = Path(os.path.relpath(path, folder.resolve()))
            paths[key] = path.as_posix()
    return replace(data, **paths)


def _why_ordinal(choices: Choices, typed: Data, waves: Waves | None) -> str:
    """Nothing, for a continuous measure. Each wave is looked at alone, never the two together."""
    if choices.measure:
        return "that was asked for" if choices.measure == "ordinal" else ""
    if waves is None:
        return "the answers are words" if typed.answers else ""
    x, y = (values[~np.isnan(values)] for values in (waves.baseline, waves.followup))
    for wave, values in [("baseline", x), ("follow-up", y)]:
        if len(values) and describe.few_values(values):
            return f"the {wave} takes only {len(np.unique(values))} values"
    for end, value in [("lowest", x.min()), ("highest", x.max())] if len(x) else []:
        if (piled := (x == value).sum()) >= max(PILE * len(x), FEWEST_PILED):
            return f"{piled / len(x):.0%} of the baselines are at their {end} value, {value:.7g}"
    return ""


def _log_offset(choices: Choices, waves: Waves) -> float | None:
    """For a forecast on the log scale, if the baseline is skewed and nothing is negative."""
    x, y = pd.Series(waves.baseline), pd.Series(waves.followup)
    lowest = choices.floor if choices.floor is not None else np.minimum(x.min(), y.min())
    if choices.scale == "log" or not (lowest >= 0 and x.skew() > SKEWED and x.median() > 0):  # type: ignore[operator]
        return None
    return float(f"{x.median() / 10:.2g}")


def _plan_text(folder: Path, data: Data, choices: Choices, waves: Waves | None, why: str) -> str:
    labels = Labels.of(data, choices.unit or (waves.data.value_unit if waves else "") or "")
    flow, usual = waves.flow if waves else None, Ordinal()
    given = {key: value for key, value in msgspec.to_builtins(data).items() if key != "missing"}
    return forms.fill(
        "commands/plan.yaml.j2",
        msgspec.structs.asdict(choices),
        format_version=documents.FORMAT_VERSION,
        name=re.sub(r"[^\w-]+", "-", folder.resolve().name).strip("-")[:64] or "cohort",
        data=data,
        labels=labels,
        keys={key: value for key, value in given.items() if value != _UNSET.get(key)},
        covariates=list(dict.fromkeys(c for c in choices.covariates if c != choices.by)),
        why=why,
        logged=_log_offset(choices, waves) if waves and not why else None,
        ordinal={key: getattr(usual, key) for key in ("folds_above", "folds", "most_values")},
        large=bool(flow and (flow.analysed or flow.no_followup) > library.LARGE),
        library=library,
        notebook=choices.notebook and NOTEBOOK,
    )
