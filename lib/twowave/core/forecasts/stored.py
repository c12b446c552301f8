"""A forecast of which only the scores are at hand."""

from collections.abc import Mapping

from numpy.typing import NDArray

from twowave.core.protocol import Forecast
from twowave.core.scores import SCORES


class Stored(Forecast):
    """`table` has a column for each score, with a row for each case that was scored."""

    refittable = False

    def __init__(self, name: str, description: str, table: Mapping[str, NDArray]) -> None:
        self.name, self.description, self.table = name, description, table
        self.scores = tuple(score for score in SCORES if score in table)
