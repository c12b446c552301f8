"""The options that say how to read a file. Each is a key of a plan's `data`."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec.structs import asdict

from twowave.errors import Refusal
from twowave.plans import documents
from twowave.plans.data import PER_FILE, READING, ROWS, Data, option

_NEW_PLAN = {"round_floats": True, "as_shown": True}


def add_options(parser: ArgumentParser) -> None:
    """Those that `new` and `predict` share."""
    add = parser.add_argument_group("the rows and columns").add_argument
    add("--id", metavar="COL", help="default: cases are numbered in order")
    add("--wave", metavar="COL", help="long layout: the column that names each row's wave")
    add("--value", metavar="COL", help="long layout: the column of measurements")
    _many(add, "where", "COL=VALUE", "use only such rows", type=_pair)
    _many(add, "columns", "NAME=COL", "a plan's column, as named here", type=_pair)
    _many(add, "answers", "WORD=NUMBER", "the number for an answer in words", type=_answer)
    _many(add, "numbers", "COL", "its labelled values, answers or dates are numbers")
    _many(add, "missing", "CODE", "means missing")
    _many(add, "keep", "X", "is real, though it looks like a code")
    add("--value-unit", metavar="TEXT", help="is written on values; default: if on every one")
    add("--round-floats", action="store_true", help=SUPPRESS)  # always so; messages may name it
    _add_per_file(parser.add_argument_group("how the file is saved").add_argument, "")


def add_new_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    file: dict[str, Any] = {"action": "append", "metavar": "FILE"}
    add("--data", dest="file", **file, required=True, help="CSV, Excel, SPSS, Stata or SAS")
    _many(add, "baseline", "COL", "its column or, with --wave, a label of its wave", required=True)
    _many(add, "followup", "COL", "likewise", required=True)
    add("--cluster", metavar="COL", help="families, schools: resample these whole")
    _many(add, "categories", "COL", "its numbers are categories")
    add("--later", action="store_true", help="the file or its follow-up does not exist yet")
    about = "It takes each option on how the file is saved, as in --followup-sheet NAME."
    add = parser.add_argument_group("a second file for the follow-up", about).add_argument
    add("--followup-data", dest="followup_file", **file, help="joined by id")
    add("--followup-id", metavar="COL", help="its id column, if that has another name")
    _add_per_file(add, "followup_")
    parser.set_defaults(**_NEW_PLAN)


def settings(options: Namespace) -> dict[str, Any]:
    """The keys of `data` that were given, with files as they were typed."""
    found = {key: getattr(options, key, None) for key in Data.__struct_fields__}
    given = {key: value for key, value in found.items() if value is not None and value is not False}
    for key in given.keys() & {"file", "followup_file"}:
        files = given[key] if isinstance(given[key], list) else [given[key]]
        if len(files) > 1:
            raise Refusal("A file's option is given twice. A second file takes --followup-data.")
        given[key] = str(files[0])
    for key in given.keys() & {"baseline", "followup"}:
        given[key] = _single(given[key])
    if pairs := given.get("where"):
        given["where"] = {name: _single([v for n, v in pairs if n == name]) for name, _ in pairs}
    return given | {key: dict(given[key]) for key in given.keys() & {"columns", "answers"}}


def for_new_plan(keys: dict[str, Any]) -> Data:
    return documents.convert(_NEW_PLAN | keys, Data, "The options")


def for_new_cases(data: Data, options: Namespace) -> Data:
    """A plan's columns and codes, for new cases, whose file may be saved in quite another way."""
    given = settings(options)
    plan = {key: value for key, value in asdict(data).items() if key not in (*READING, *ROWS)}
    for key in given.keys() & {"missing", "keep", "numbers"}:
        given[key] = [*plan[key], *given[key]]
    for key in given.keys() & {"where", "columns", "answers"}:
        given[key] = plan[key] | given[key]
    if data.two_tables or given.keys() & {"baseline", "wave"}:
        plan |= {"followup": "", "followup_file": None}
    return documents.convert(plan | given, Data, "The options")


def _add_per_file(add: Callable[..., object], prefix: str) -> None:
    for key, (metavar, about) in PER_FILE.items():
        rows = {"action": "extend", "type": _rows} if key in ROWS else {}
        shown = SUPPRESS if prefix else about
        add(option(prefix + key), dest=prefix + key, metavar=metavar, help=shown, **rows)


def _many(add: Callable[..., object], key: str, metavar: str, about: str, **more: Any) -> None:
    about += "; repeatable"
    add(option(key), dest=key, action="append", metavar=metavar, help=about, **more)


def _single(values: str | list[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else values


def _pair(typed: str) -> tuple[str, str]:
    name, sign, value = typed.partition("=")
    if not sign or not name.strip():
        raise ArgumentTypeError(f"{typed!r} needs a name, an equals sign and a value, as in arm=2")
    return name.strip(), value.strip()


def _answer(typed: str) -> tuple[str, float]:
    word, _, number = typed.rpartition("=")
    with suppress(ValueError):
        if word.strip():
            return word.strip(), float(number)
    raise ArgumentTypeError(f"{typed!r} needs a word, an equals sign and a number, as in Agree=4")


def _rows(typed: str) -> list[int]:
    if not all(part.strip().isdecimal() for part in typed.split(",")):
        raise ArgumentTypeError(f"{typed!r} is not a row's number, nor several, as in 16,17")
    return [int(part) for part in typed.split(",")]
