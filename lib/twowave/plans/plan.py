"""What a plan decides, and the checks that it makes sense."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from twowave.limits import MAX_RESAMPLES, MIN_PLAN_RESAMPLES
from twowave.plans import documents
from twowave.plans.data import Data
from twowave.plans.documents import Record

Forecast = Literal["raw", "additive", "linear", "unchanged", "source_form"]
Score = Literal["crps", "absolute_error", "interval_score"]
Proportion = Annotated[float, Meta(gt=0, lt=1)]
Resamples = Annotated[int, Meta(ge=MIN_PLAN_RESAMPLES, le=MAX_RESAMPLES)]

# The only score that each of these has: one is a point, the other is inherited as stored.
SINGLE_SCORE = {"unchanged": "absolute_error", "source_form": "crps"}


class Labels(Record, frozen=True):
    baseline: str = "Baseline"
    followup: str = "Follow-up"
    unit: str = ""


class Contrast(Record, frozen=True):
    first: Forecast
    second: Forecast
    score: Score = "crps"
    role: Literal["primary", "secondary", "reproduction"] = "secondary"


class Rules(Record, frozen=True):
    """The sentence that reports each verdict."""

    first_better: str
    second_better: str
    not_separated: str


class Amendment(Record, frozen=True):
    reason: str
    inherited_column_holds: Literal["raw", "additive"] | None = None


class Step(Record, frozen=True):
    """One line of a study plan, against what this project does for it."""

    planned: str
    done: str
    status: Literal["as planned", "amended", "stand-in"] = "as planned"


class Study(Record, frozen=True, kw_only=True):
    """What only the published study's plans have."""

    locked: str
    why: str
    cases: int
    id_prefix: str
    inherited_column_holds: Literal["raw", "additive"] | None = None
    steps: list[Step]
    originals: dict[str, str]


class Plan(Record, frozen=True, kw_only=True):
    format_version: int
    name: str
    title: str
    question: str
    labels: Labels = Labels()
    data: Data | None = None
    study: Study | None = None
    floor: float | None = None
    ceiling: float | None = None
    scale: Literal["identity", "log"] = "identity"
    offset: float = 0.0
    forecasts: list[Forecast]
    level: Proportion = 0.8
    contrasts: list[Contrast]
    interval: Literal["widened", "percentile"] = "widened"
    confidence: Proportion = 0.95
    tie: Annotated[float, Meta(ge=0)] | None = None
    seed: int
    resamples: Resamples = 20_000
    rules: Rules | None = None
    limits: list[str] = field(default_factory=list)
    amendments: list[Amendment] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w-]{0,63}", self.name):
            raise ValueError("name becomes a folder, so use up to 64 letters, digits, _ and -")
        if (self.data is None) == (self.study is None):
            raise ValueError("a plan needs a data section")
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
        if len(set(self.forecasts)) < len(self.forecasts):
            raise ValueError("a forecast is listed twice")
        if not self.distributions:
            raise ValueError("forecasts must include raw, additive or linear")
        if "source_form" in self.forecasts and self.study is None:
            raise ValueError("source_form belongs to the study; it needs text")
        if sum(contrast.role == "primary" for contrast in self.contrasts) != 1:
            raise ValueError("exactly one contrast must have role: primary")
        if len({(c.first, c.second, c.score) for c in self.contrasts}) < len(self.contrasts):
            raise ValueError("a contrast is listed twice")
        for contrast in self.contrasts:
            if contrast.first == contrast.second:
                raise ValueError(f"a contrast compares {contrast.first} with itself")
            for name in (contrast.first, contrast.second):
                if name not in self.forecasts:
                    raise ValueError(f"a contrast uses {name}, which is not under forecasts")
                if SINGLE_SCORE.get(name, contrast.score) != contrast.score:
                    raise ValueError(f"{name} has no {contrast.score}, only {SINGLE_SCORE[name]}")

    @property
    def primary(self) -> Contrast:
        return next(contrast for contrast in self.contrasts if contrast.role == "primary")

    def is_locked_run(self, seed: int, resamples: int) -> bool:
        return (seed, resamples) == (self.seed, self.resamples)

    def contrast(self, first: str, second: str, score: str = "crps") -> Contrast:
        return {(c.first, c.second, c.score): c for c in self.contrasts}[first, second, score]  # type: ignore[index]

    @property
    def sensitivity_name(self) -> str:
        """The folder of the exploratory page, beside the plan's own."""
        return "sensitivity" if self.study else f"{self.name}-sensitivity"

    @property
    def distributions(self) -> list[str]:
        """The forecasts that are computed as whole distributions."""
        return [name for name in self.forecasts if name not in SINGLE_SCORE]

    @property
    def bounds_and_scale(self) -> dict[str, Any]:
        """As keyword arguments for `evaluate` and `predict`."""
        return {name: getattr(self, name) for name in ("floor", "ceiling", "scale", "offset")}


def load(path: Path) -> Plan:
    return documents.parse(documents.read_text(path), Plan, path)
