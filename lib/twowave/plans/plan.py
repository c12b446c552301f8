"""What a plan decides, and the checks that it makes sense."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from twowave.limits import MAX_RESAMPLES, MIN_PLAN_RESAMPLES
from twowave.plans import documents
from twowave.plans.data import READING, ROWS, Data
from twowave.plans.documents import Record

Score = Literal["crps", "absolute_error", "interval_score"]
Scale = Literal["identity", "log"]
Proportion = Annotated[float, Meta(gt=0, lt=1)]
Resamples = Annotated[int, Meta(ge=MIN_PLAN_RESAMPLES, le=MAX_RESAMPLES)]

MOST_FORECASTS = 30
# What is true of one file only, and so does not pass to a validation cohort in another.
_OF_THE_FILE = (*READING, *ROWS, "followup_file", "later")


class Labels(Record, frozen=True):
    baseline: str = "Baseline"
    followup: str = "Follow-up"
    unit: str = ""

    @classmethod
    def of(cls, data: Data, unit: str) -> Labels:
        """The waves as the file names them."""
        first, second = (data.label(role) for role in ("baseline", "followup"))
        if data.wave:
            first, second = (f"{data.value} at {data.wave} {wave}" for wave in (first, second))
        elif first == second:
            first, second = f"{first} at baseline", f"{second} at follow-up"
        return cls(first, second, unit)


class Named(Record, frozen=True, omit_defaults=True):
    """A forecast that the plan spells out. With `custom`, its own notebook supplies the model."""

    name: str
    kind: str = "linear"
    slope: str = "fitted"
    covariates: list[str] = field(default_factory=list)
    by: str | None = None
    spread: str | None = None
    prediction: str | None = None
    scale: Scale | None = None
    offset: float | None = None
    custom: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[^\W\d_][\w-]{0,31}", self.name) or "_minus_" in self.name:
            raise ValueError("a forecast's name is a letter, then up to 31 letters, digits, _ or -")
        if not re.fullmatch(r"fitted|-?\d+(\.\d+)?([eE][-+]?\d+)?", self.slope):
            raise ValueError(f"slope must be a number or fitted, not {self.slope!r}")
        extra = msgspec.to_builtins(self).keys() - {"name", "covariates", "custom"}
        if self.custom and extra:
            raise ValueError(f"a custom forecast takes covariates, but no {min(extra)}")

    @property
    def columns(self) -> list[str]:
        """The columns that it declares, short of a prediction."""
        spread = None if self.spread == "baseline" else self.spread
        return list(filter(None, [*self.covariates, self.by, spread]))


class Contrast(Record, frozen=True):
    first: str
    second: str
    score: Score = "crps"
    role: Literal["primary", "secondary", "reproduction"] = "secondary"


class Rules(Record, frozen=True):
    """The sentence that reports each verdict."""

    first_better: str
    second_better: str
    not_separated: str


class Amendment(Record, frozen=True):
    reason: str


class Plan(Record, frozen=True, kw_only=True):
    """The analysis, wherever its cases come from."""

    format_version: int
    name: str
    title: str
    question: str
    labels: Labels = Labels()
    floor: float | None = None
    ceiling: float | None = None
    scale: Scale = "identity"
    offset: float = 0.0
    forecasts: list[str | Named]
    ordinal: dict[str, Any] = field(default_factory=dict)  # for each forecast of that kind
    predict: str | None = None
    hold_out: Literal["case", "cluster"] = "case"
    folds: Annotated[int, Meta(ge=2, le=1000)] | None = None
    level: Proportion = 0.8
    contrasts: list[Contrast]
    interval: Literal["refitted", "widened", "percentile"] = "widened"
    confidence: Proportion = 0.95
    margin: float | None = None
    differences: bool = False  # whether those between groups are a planned result
    tie: Annotated[float, Meta(ge=0)] | None = None
    seed: int
    resamples: Resamples = 20_000
    resample_groups: Annotated[int, Meta(ge=200)] | None = None
    rules: Rules | None = None
    limits: list[str] = field(default_factory=list)
    amendments: list[Amendment] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w-]{0,63}", self.name):
            raise ValueError("name becomes a folder, so use up to 64 letters, digits, _ and -")
        if self.margin is not None and not 0 < self.margin < 1:
            raise ValueError("margin is a share of the first forecast's score, as in 0.05")
        self._check_bounds()
        self._check_contrasts()

    def _check_bounds(self) -> None:
        if not all(math.isfinite(value or 0) for value in (self.floor, self.ceiling, self.offset)):
            raise ValueError("floor, ceiling and offset must be finite; leave one out for none")
        if self.floor is not None and self.ceiling is not None and self.floor >= self.ceiling:
            raise ValueError("the floor must be below the ceiling")
        if self.offset and self.scale != "log":
            raise ValueError("an offset applies only to the log scale")

    def _check_contrasts(self) -> None:
        if len(self.names) > MOST_FORECASTS:
            raise ValueError(f"{len(self.names)} forecasts are past the limit of {MOST_FORECASTS}")
        if len(set(self.names)) < len(self.names):
            raise ValueError("a forecast is listed twice")
        if self.predict not in (None, "best", *self.names):
            raise ValueError(f"predict is {self.predict}, which is not under forecasts")
        if sum(contrast.role == "primary" for contrast in self.contrasts) != 1:
            raise ValueError("exactly one contrast must have role: primary")
        if len({(c.first, c.second, c.score) for c in self.contrasts}) < len(self.contrasts):
            raise ValueError("a contrast is listed twice")
        for contrast in self.contrasts:
            if contrast.first == contrast.second:
                raise ValueError(f"a contrast compares {contrast.first} with itself")
            for name in (contrast.first, contrast.second):
                if name not in self.names:
                    raise ValueError(f"a contrast uses {name}, which is not under forecasts")

    @property
    def names(self) -> list[str]:
        return [entry if isinstance(entry, str) else entry.name for entry in self.forecasts]

    @property
    def named(self) -> list[Named]:
        return [entry for entry in self.forecasts if isinstance(entry, Named)]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for entry in self.named for column in entry.columns))

    @property
    def predictions(self) -> list[str]:
        return list(dict.fromkeys(entry.prediction for entry in self.named if entry.prediction))

    @property
    def primary(self) -> Contrast:
        return next(contrast for contrast in self.contrasts if contrast.role == "primary")

    def contrast(self, first: str, second: str, score: Score = "crps") -> Contrast:
        return {(c.first, c.second, c.score): c for c in self.contrasts}[first, second, score]

    @property
    def bounds_and_scale(self) -> dict[str, Any]:
        """As keyword arguments for `evaluate` and `predict`."""
        return {name: getattr(self, name) for name in ("floor", "ceiling", "scale", "offset")}


class CohortPlan(Plan, frozen=True, kw_only=True):
    """A plan that reads its cases from a user's file."""

    data: Data
    validation: dict[str, Any] | None = None  # keys of `data` that differ
    notebook: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hold_out == "cluster" and not self.data.cluster:
            raise ValueError("hold_out is cluster, but data names no cluster column")
        if any(entry.custom for entry in self.named) and not self.notebook:
            raise ValueError("a custom forecast needs the plan's own notebook; see new --notebook")
        if self.notebook and not re.fullmatch(r"[^/\\]+\.ipynb", self.notebook):
            raise ValueError("notebook must name an .ipynb file beside the plan")
        if self.data.id in self.columns:
            raise ValueError(f"{self.data.id} is the id, so no forecast may use it")
        if self.cohorts.get("validation") == self.data:
            raise ValueError("validation must name another file, other waves or another `where`")

    @property
    def cohorts(self) -> dict[str, Data]:
        """How to read each cohort: "data", and any "validation"."""
        if self.validation is None:
            return {"data": self.data}
        own = _OF_THE_FILE if "file" in self.validation else ()
        shared = {k: v for k, v in msgspec.structs.asdict(self.data).items() if k not in own}
        second = documents.convert(shared | self.validation, Data, "validation")
        return {"data": self.data, "validation": second}


def load(path: Path) -> CohortPlan:
    return documents.load(path, CohortPlan)
