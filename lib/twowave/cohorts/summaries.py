"""Rows that are no case: totals, means and the like, known by arithmetic and a second sign."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from twowave.core.arguments import Floats, Indices

EDGE = 10  # rows at either end that may be summaries
WHOLE_WITHIN = 20_000  # rows; a longer table was not laid out by hand, so only its ends count
MOST_INSIDE = 100  # odd rows; more than this are not odd
# How seldom a case may match as well by chance: with no sign but the edge, and with another.
RARE, UNUSUAL = 2e-5, 0.05
_WORD = re.compile(
    r"(?i)\b((sub|grand )?totals?|sum|mean|average|avg|median|sd|min|max|summe|gesamt|mittelwert"
    r"|moyenne|media|promedio|totaal|gemiddelde)\b"
)


def set_apart(rows: Indices, left_out: list[int]) -> NDArray:
    """Which rows are in a short section, where a section is rows that follow each other."""
    unbroken = np.union1d(rows, left_out) if left_out else rows
    section = np.cumsum(np.diff(unbroken, prepend=0) > 1)[np.searchsorted(unbroken, rows)]
    short = np.bincount(section)[section] <= min(EDGE, len(rows) / 2 - 1)
    return short & (short.sum() < len(rows) / 2)


def find(columns: Sequence[Floats], captions: Sequence[str], apart: Indices) -> dict[int, str]:
    """The position of each summary row and what it holds. `apart` are those set off by a gap."""
    values = np.array(columns)
    size = values.shape[1]
    if size < 5:
        return {}
    table = _Table(values, captions, set(apart.tolist()))
    found = dict(table.inside()) if size <= WHOLE_WITHIN else {}
    for end in (True, False):
        for count in range(min(EDGE, size - 4), 0, -1):
            block = range(size - count, size) if end else range(count - 1, -1, -1)
            if rows := table.edge(block, values[:, :-count] if end else values[:, count:]):
                found |= rows
                break
    return dict(sorted(found.items()))


class _Cases:
    """The values of one column that a row may summarise."""

    def __init__(self, values: Floats) -> None:
        self.all = values
        self.size = int(np.count_nonzero(present := ~np.isnan(values)))
        self.total = float(values.sum(where=present))

    @cached_property
    def values(self) -> Floats:
        return self.all[~np.isnan(self.all)]

    @cached_property
    def others(self) -> dict[str, list[float]]:
        low, first, median, third, high = np.quantile(self.values, [0, 0.25, 0.5, 0.75, 1])
        sd = float(self.values.std(ddof=1))
        return {
            "count": [self.size, len(self.all)],
            "standard deviation": [sd, float(self.values.std())],
            "median": [median],
            "statistic": [low, first, third, high, high - low, sd**2, sd / self.size**0.5],
        }

    def matches(self, value: float, *, thorough: bool) -> set[str]:
        known = {"total": [self.total], "mean": [self.total / self.size]}
        slack = 0.55 * _step(value)
        found = {
            name
            for name, results in (known | self.others if thorough else known).items()
            if any(abs(value - result) <= slack for result in results)
        }
        # A spreadsheet adds the digits that it does not show, too.
        return found | ({"total"} if abs(value - self.total) < 1e-3 * abs(value) else set())

    def chance(self, value: float) -> float:
        """How often a case would lie as near to this value."""
        slack, distinct = 0.55 * _step(value), np.unique(self.values)
        if len(distinct) > 1 and not self.coarser(value):  # scores in sevenths match often
            slack = max(slack, 0.45 * float(np.diff(distinct).min()))
        spread = float(np.subtract(*np.quantile(self.values, [0.75, 0.25])))
        share = float(np.mean(np.abs(self.values - value) <= slack))
        return max(share, min(slack / (spread or slack), 1))

    def dwarfed(self, value: float) -> float:
        return abs(value) / (np.abs(self.values).max() or np.inf)

    def coarser(self, value: float) -> bool:
        """Whether the value has more decimals than any case, or lies between their sevenths."""
        distinct = np.unique(self.values[:WHOLE_WITHIN])
        if (digits := _decimals(distinct).max()) < 8 or len(distinct) < 2:
            return bool(digits < _decimals(np.array(value)))
        steps = (np.append(distinct, value) - distinct[0]) / np.diff(distinct).min()
        between = np.abs(steps - np.round(steps)) > 1e-3
        return bool(between[-1] and not between[:-1].any())


class _Table:
    def __init__(self, values: Floats, captions: Sequence[str], apart: set[int]) -> None:
        self.values, self.captions, self.apart = values, captions, apart
        sample = captions[:: 1 + len(captions) // 200]
        shapes = Counter(map(_shape, sample))
        # Among names, or ids of many forms, none is odd.
        patterned = sum(count for shape, count in shapes.items() if shape[0]) > len(sample) / 2
        self.usual = {s for s, count in shapes.items() if s[0] and count > len(sample) / 10}
        self.usual = self.usual if patterned else set()

    def odd(self, row: int) -> bool:
        caption = self.captions[row]
        return not caption or bool(self.usual and _shape(caption) not in self.usual)

    def named(self, row: int) -> bool:
        return bool(_WORD.search(self.captions[row]))

    def marked(self, row: int) -> bool:
        return row in self.apart or self.odd(row) or self.named(row)

    def edge(self, block: range, rest: Floats) -> dict[int, str]:
        """The block's rows, from the innermost, if they all summarise the rest."""
        cases = list(map(_Cases, rest))
        if not self.marked(block[0]) and not self._matches(block[0], cases, thorough=False):
            return {}
        # A gap is a sign only if all that it sets apart is in the block.
        gap = block[0] in self.apart and block[0] - block.step not in self.apart
        sure = {row: kind for row in block if (kind := self.judge(row, cases, edge=True, gap=gap))}
        if not sure:
            return {}
        signed = [row for row in block if self.marked(row) or not self.usual]
        fits = {*sure, *(row for row in signed if self._matches(row, cases, thorough=True))}
        starts = block[0] in sure or (block[0] in fits and self.marked(block[0]))
        summaries = [row for row in block if row in fits or self.odd(row)]
        whole = len(summaries) == len(block) or (gap and not self.usual)
        return {row: sure.get(row, "") for row in summaries} if starts and whole else {}

    def inside(self) -> Iterator[tuple[int, str]]:
        """Subtotals, and summaries that sorting has moved away from the edge."""
        digits, sizes = _decimals(self.values), np.abs(np.nan_to_num(self.values))
        finer = (digits > np.quantile(digits, 0.7, axis=1, keepdims=True)).any(axis=0)
        large = (sizes > 3 * np.quantile(sizes, 0.7, axis=1, keepdims=True)).all(axis=0)
        odd = np.array([self.marked(row) for row in range(len(self.captions))])
        for sign in (finer, large):
            odd |= sign & (sign.sum() <= MOST_INSIDE)
        rows = np.flatnonzero(odd).tolist()
        if len(rows) > 3 * MOST_INSIDE:
            return
        everyone, group, start = list(map(_Cases, self.values[:, ~odd])), None, 0
        for row in rows:
            group = list(map(_Cases, self.values[:, start:row])) if row > start else group
            for cases in filter(None, [everyone, group]):
                if kind := self.judge(row, cases, edge=False):
                    yield row, kind
                    break
            start = row + 1

    def judge(self, row: int, cases: list[_Cases], *, edge: bool, gap: bool = False) -> str:
        """What the row is of these cases, if it is beyond fair doubt."""
        held = self._held(row, cases)
        odd, named = self.odd(row) or gap, self.named(row)
        # One figure alone is too easily some statistic or other.
        thorough = edge and odd and (named or len(held) > 1)
        kinds = self._matches(row, cases, thorough=thorough) - (set() if named else {"statistic"})
        if not held or not (kinds or named):
            return ""
        dwarfs = min([column.dwarfed(value) for column, value in held if value] or [0])
        # The more signs there are, the less a total need stand above its largest part.
        several = len(held) > 1
        signs = [several, odd and (edge or named or several)].count(True)
        if "total" in kinds and dwarfs > (5, 2, 1)[signs]:
            return "total"
        finer = any(column.coarser(value) for column, value in held)
        if not kinds:  # a stale summary: the cases have changed since it was worked out
            if odd and dwarfs > 3:
                return "total"
            return "statistic" if odd and finer else ""
        chance = np.prod([column.chance(value) for column, value in held])
        if chance < _enough(odd=odd, named=named, edge=edge, finer=finer, several=several):
            return "mean" if "mean" in kinds else min(kinds)
        return ""

    def _held(self, row: int, cases: list[_Cases]) -> list[tuple[_Cases, float]]:
        pairs = zip(cases, self.values[:, row], strict=True)
        held = [(column, value) for column, value in pairs if not np.isnan(value)]
        return held if all(column.size >= 3 for column, _ in held) else []

    def _matches(self, row: int, cases: list[_Cases], *, thorough: bool) -> set[str]:
        each = [
            column.matches(value, thorough=thorough) for column, value in self._held(row, cases)
        ]
        return set.intersection(*each) if each else set()


def _enough(*, odd: bool, named: bool, edge: bool, finer: bool, several: bool) -> float:
    """The chance of a match below which a row with these signs is a summary."""
    if odd and (named or (edge and finer and several)):
        return np.inf
    if [odd, edge, finer].count(True) > 1:
        return UNUSUAL
    if edge and named:
        return UNUSUAL**2
    return RARE if odd or edge or (several and (finer or named)) else 0


def _shape(caption: str) -> tuple[bool, bool, bool]:
    return any(map(str.isdigit, caption)), any(map(str.isalpha, caption)), " " in caption


def _decimals(values: Floats) -> Indices:
    """How many decimals each value shows, up to 8."""
    known = np.nan_to_num(values)
    return np.sum([np.round(known, digits) != known for digits in range(8)], axis=0)


def _step(value: float) -> float:
    """The unit of a value's last digit, as far as 9 significant ones."""
    mantissa, _, power = f"{value:.8e}".partition("e")
    return min(10.0 ** (int(power) - len(mantissa.rstrip("0").partition(".")[2])), 1.0)
