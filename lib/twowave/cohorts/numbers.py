"""A column as numbers, whatever its decimal mark, its unit or its words."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import replace
from itertools import compress, repeat, takewhile
from typing import Any

import numpy as np

from twowave.cohorts.cells import BLANKS, NO_VALUE, UNSAVED, Where, codes, is_number, key, text
from twowave.cohorts.screen import NO_ANSWER
from twowave.core.arguments import Floats
from twowave.errors import Refusal
from twowave.limits import MAX_MAGNITUDE
from twowave.plans.data import Data, Mark

MOST_ANSWERS = 30  # more distinct words than this are free text
YES_NO = [{"No": 0.0, "Yes": 1.0}, {"False": 0.0, "True": 1.0}, {"N": 0.0, "Y": 1.0}]
# These orders are only ever proposed, in a message.
_SCALES = [
    "strongly disagree,disagree,neutral,neither agree nor disagree,agree,strongly agree",
    "never,rarely,seldom,sometimes,often,usually,very often,always",
    "none,mild,moderate,severe,very severe",
    "very poor,poor,fair,good,very good,excellent",
]
_NUMBERED = re.compile(r"([-+]?\d+) ?[-–=:.(] ?[^\W\d]\D*|\D+[(=] ?([-+]?\d+)\)?")
DATE = re.compile(
    r"(\d{1,4}([-/.])\d\d?\2\d{2,4}|\d\d?[- ]?[a-z]{3,9}[- ]?\d{4}|\d\d?-[a-z]{3}-\d\d"
    r"|[a-z]{3,9} \d\d?, \d{4})([ T]\d\d?:.+)?",
    re.IGNORECASE,
)
_GROUPING = " '’\u00a0\u202f\u2009"
_WITH_UNIT = re.compile(
    r"\s*(?P<before>[$€£¥₹])?\s*(?P<number>[-+−–]?[.,]?\d(?:[\d.,'’\s]*\d)?)\s*"
    r"(?P<after>(?![eE][-+]?\d)(?:[^\W\d_]|[%‰°$€£¥₹]).{0,15}?|/ ?\d+)?\s*"
)


def unit_of(cell: Any) -> str:
    parts = isinstance(cell, str) and _WITH_UNIT.fullmatch(cell)
    return (parts["before"] or "") + (parts["after"] or "") if parts else ""


def read(
    cells: Sequence[Any], data: Data, where: Where, ways_out: Callable[[int], dict[str, Any]]
) -> tuple[Floats, Data]:
    """The numbers, and the settings that read them. `ways_out` answer a cell that is no number."""
    absent = BLANKS | {code.strip().casefold() for code in data.missing}
    answers = data.answers
    if not answers or answers in YES_NO:
        answers = _yes_no(cells, absent) or answers
    if answers:
        by_key = {key(word): number for word, number in answers.items()}
        coded = {cell: by_key[key(cell)] for cell in set(cells) if key(cell) in by_key}
        cells = [coded.get(cell, cell) for cell in cells]
    values, texts = np.full(len(cells), np.nan), cells
    if set(map(type, cells)) - {str}:
        values = np.array([cell if type(cell) in (int, float) else None for cell in cells], float)
        texts = ["" if type(cell) in (int, float) else text(cell) for cell in cells]
    folded = map(str.casefold, map(str.strip, texts))
    filled = ~np.fromiter(map(absent.__contains__, folded), bool, len(cells))
    places, written = np.flatnonzero(filled), list(compress(texts, filled.tolist()))
    stored = int(np.sum(~np.isnan(values) & ~np.isin(values, codes(data.missing))))

    if data.value_unit == "%" and data.sheet and stored and 0 < np.nanmedian(np.abs(values)) < 1:
        fault = "holds a fraction, as a workbook stores 40% as 0.4, but the plan is in percent"
        raise Refusal(f"{where(int(np.nanargmax(values)))} {fault}. Save the sheet as CSV.")
    unit = data.value_unit or ("" if stored else _shared_unit(written))
    if unit:
        written = [cell.strip().removeprefix(unit).removesuffix(unit) for cell in written]
    mark, parsed = _with_best_mark(written, data, lambda at: where(places[at]))
    if (good := len(parsed)) < len(written):
        cause, ways = _not_a_number(written, good, mark or ".", data, stored)
        if ways.keys() & {"missing", "value_unit"}:  # the cell is an odd one out
            ways |= ways_out(int(places[good]))
        cell = written[good].strip()
        shown = cell if len(cell) <= 40 else cell[:40] + "…"
        fault = NO_VALUE if cell == UNSAVED else f"{shown!r}, {cause}"
        raise data.refusal(f"{where(places[good])} holds {fault}", **ways)
    values[places] = parsed
    if mark == "," and (ticked := _ticked(written, values, data)):
        place = where(places[written.index(ticked[0])])
        fault = f"{place} holds {ticked[0]!r}, which may be two ticked answers, not a real decimal."
        raise data.refusal(fault, missing=ticked, keep=ticked[:1])
    if (huge := np.abs(values) > MAX_MAGNITUDE).any():
        raise Refusal(f"{where(int(huge.argmax()))} is past the limit of ±{MAX_MAGNITUDE:g}.")
    return values, replace(data, decimal=mark, value_unit=unit or None, answers=answers)


def _with_best_mark(written: list[str], data: Data, where: Where) -> tuple[Mark | None, Floats]:
    """The decimal mark that reads furthest, if any is stated or shown, and what it reads."""
    joined = "\n".join(written)
    if data.decimal or not ("." in joined or "," in joined):
        return data.decimal, _parse(written, joined, data.decimal or ".")
    points, commas = _parse(written, joined, "."), _parse(written, joined, ",")
    if len(commas) > len(points):
        return ",", commas
    either = len(commas) == len(written) and not _plainly_points(written, data)
    if either and (points != commas).any():
        at = int((points != commas).argmax())
        fault = f"{written[at]!r}, which may be {points[at]:.15g} or {commas[at]:.15g}"
        advice = data.advice("decimal", ".")
        raise Refusal(f"{where(at)} holds {fault}. Say which with {advice}, or a comma.")
    return ".", points


def _yes_no(cells: Sequence[Any], absent: set[str]) -> dict[str, float]:
    """The pair of words that all the cells are in, if there is one."""
    first = next((cell for cell in cells if key(cell) not in absent), "")
    for pair in YES_NO:
        words = set(map(key, pair))
        if key(first) in words and set(map(key, set(cells))) <= words | absent:
            return {word: number for word, number in pair.items() if key(word) not in absent}
    return {}


def _shared_unit(written: list[str]) -> str:
    unit = unit_of(written[0]) if written else ""
    return unit if unit and all(unit_of(cell) == unit for cell in written) else ""


def _parse(cells: list[str], joined: str, mark: str) -> Floats:
    """The value of each cell under a decimal mark, as far as the first that is not a number."""
    if not joined.encode(errors="replace").translate(None, b"0123456789eE+-\n" + mark.encode()):
        with suppress(ValueError):  # with these characters, float() takes what the pattern does
            pointed = cells if mark == "." else map(str.replace, cells, repeat(","), repeat("."))
            return np.fromiter(map(float, pointed), float, len(cells))
    point, groups = re.escape(mark), _GROUPING + ("," if mark == "." else ".")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+)"
    number = re.compile(
        rf"\s*[-+−–]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]+)?\s*"
    )
    plain = str.maketrans({**dict.fromkeys(groups), mark: ".", "−": "-", "–": "-"})
    return np.array([float(cell.translate(plain)) for cell in takewhile(number.fullmatch, cells)])


def _plainly_points(cells: list[str], data: Data) -> bool:
    """Whether 1.200 can only be a decimal: commas part the columns, or every value has a point."""
    if any("," in cell for cell in cells):
        return False
    return data.separator == "," or (data.separator != ";" and all("." in cell for cell in cells))


def _ticked(written: list[str], values: Floats, data: Data) -> list[str]:
    """The few cells such as 1,3 among whole numbers, if each lists rising answers of that scale."""
    listed, whole = [cell for cell in written if "," in cell], values[values % 1 == 0]
    if not 0 < len(listed) < len(whole) or set(map(text, listed)) & set(data.keep):
        return []
    listed, low, high = list(dict.fromkeys(listed)), whole.min(), whole.max()
    for cell in listed:
        pair = re.fullmatch(r"\s*(\d),([1-9]\d?)\s*", cell)
        if not pair or not low <= int(pair[1]) < int(pair[2]) <= high <= 12:
            return []
    # Decimal commas are at home between semicolons, and so are half points anywhere.
    usual = [data.separator == ";", all(cell.strip().endswith(",5") for cell in listed)]
    return [] if sum([*usual, bool(data.decimal)]) > 1 else listed


def _not_a_number(
    written: list[str], at: int, mark: str, data: Data, stored: int
) -> tuple[str, dict[str, Any]]:
    """What is wrong with a cell, and the ways out. `stored` counts numbers that were no text."""
    cell, other = written[at].strip(), "," if mark == "." else "."
    if cell == UNSAVED:
        return NO_VALUE, {}
    if len(_parse([cell], cell, other)):
        if len(_parse(written, "".join(written), other)) == len(written):
            return f"but the decimal mark is set to {mark!r}.", {"decimal": other}
        return f"but the decimal mark elsewhere is {mark!r}. Use one throughout.", {}
    if DATE.fullmatch(cell):
        return "a date. A declared column may hold dates, if written as 2024-03-08.", {}
    if re.match(r"(?i)[<>≤≥]=?\s*(-?[\d.,]|l?lo[dq])|(b?l?lo[dq]|bql|blq|bdl)$", cell):
        cause = "which is beyond a detection limit. To drop such cases would bias the result."
        remedy = "Give it a number, such as the limit, and declare the floor or ceiling."
        return f"{cause} {remedy}", {"answers": {cell: "NUMBER"}}
    answer = "If it is an answer, give its number with --answer WORD=NUMBER."
    if unit := unit_of(cell):
        if {data.value_unit, *map(unit_of, written)} - {unit, "", None}:
            return f"but not every value is in {unit!r}. Convert them to one unit. {answer}", {}
        return "but not every value has that unit. Correct the cell.", {"value_unit": unit}
    if words := _answers_among(written, cell, data, len(written) + stored):
        if len(words) > MOST_ANSWERS:
            return f"among {len(words):,} different texts. Name a column of numbers.", {}
        cause = "an answer in words. Each needs the number that you mean."
        return cause, {"answers": _proposed(words)}
    typed = cell if len(cell) <= 40 and cell.isprintable() else "ITS TEXT"
    return f"which is not a number. {answer}", {"missing": [typed]}


def _answers_among(written: list[str], cell: str, data: Data, size: int) -> list[str]:
    """The column's answers in words, if the cell is one of them and not a stray remark."""
    texts = [" ".join(one.split()) for one in written if not is_number(one)]
    counts = Counter(map(str.casefold, texts))
    common = {word for word, count in counts.items() if count > max(2, size / 10)}
    worded = bool(data.answers) or len(texts) > size / 2
    answers = {
        word.casefold(): word
        for word in dict.fromkeys(texts)
        if (worded or word.casefold() in common or _NUMBERED.fullmatch(word))
        and not NO_ANSWER.search(key(word))
    }
    if (own := " ".join(cell.split()).casefold()) in answers:
        return list(answers.values())
    return [cell] if own in common else []


def _proposed(words: list[str]) -> dict[str, int | str]:
    """A number for each word that carries one, or whose place on a usual scale is known."""
    for scale in (scale.split(",") for scale in _SCALES):
        if len(words) > 2 and set(map(key, words)) <= set(scale):
            rising = sorted(words, key=lambda word: scale.index(key(word)))
            return {word: number for number, word in enumerate(rising, 1)}
    parts = {w: None if NO_ANSWER.search(key(w)) else _NUMBERED.fullmatch(w) for w in sorted(words)}
    return {word: int(found[1] or found[2]) if found else "NUMBER" for word, found in parts.items()}
