"""Where a cohort's file is, and how to read it."""

from typing import Annotated, Literal

from msgspec import Meta, field

from twowave.plans.documents import Record


class Data(Record, frozen=True, kw_only=True):
    """A cohort's file and how to read it. With `wave`, baseline and followup name two waves."""

    file: str
    baseline: str
    followup: str
    id: str | None = None
    cluster: str | None = None
    wave: str | None = None
    value: str | None = None
    missing: list[str] = field(default_factory=list)
    encoding: str | None = None
    separator: Annotated[str, Meta(min_length=1, max_length=1)] | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    header_row: Annotated[int, Meta(ge=1)] | None = None
    skip_rows: Annotated[int, Meta(ge=0)] | None = None

    def __post_init__(self) -> None:
        if (self.wave is None) != (self.value is None) or (self.wave and not self.id):
            raise ValueError("the long layout needs all three of id, wave and value")
        if self.baseline.strip().casefold() == self.followup.strip().casefold():
            raise ValueError(f"baseline and followup are both {self.baseline!r}")
