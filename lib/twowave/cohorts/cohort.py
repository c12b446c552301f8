"""The cases of an analysis."""

from dataclasses import dataclass, field

import numpy as np

from twowave.core.arguments import Floats


@dataclass(frozen=True)
class Dropped:
    """Cases that lack a wave."""

    baselines: Floats = field(default_factory=lambda: np.empty(0))  # of those with no follow-up
    no_baseline: int = 0
    neither: int = 0

    def __len__(self) -> int:
        return len(self.baselines) + self.no_baseline + self.neither


@dataclass(frozen=True)
class Cohort:
    """The cases that have both waves."""

    ids: list[str]
    baseline: Floats
    followup: Floats
    clusters: list[str] | None = None
    dropped: Dropped = field(default_factory=Dropped)

    def __len__(self) -> int:
        return len(self.ids)
