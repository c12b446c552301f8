"""The options that say how to read a file. Each is a key of a plan's `data`."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any

from msgspec.structs import asdict

from twowave.errors import Refusal
from twowave.plans import documents
from twowave.plans.data import READING, ROWS, Data


def add_options(parser: ArgumentParser) -> None:
    """Those that `new` and `predict` share."""
    add = parser.add_argument_group("the rows and columns").add_argument
    add("--id", metavar="COL", help="default: cases are numbered in order")
    add("--wave", metavar="COL", help="long layout: the column that names each row's wave")
    add("--value", metavar="COL", help="long layout: the column of measurements")
    _many(add, "--where", "COL=VALUE", "use only such rows", type=_pair)
    _many(add, "--column", "NAME=COL", "a plan's column, as named here", type=_pair, dest="columns")
    _many(add, "--missing", "CODE", "means missing")
    _many(add, "--keep", "X", "is real, though it looks like a code")
    add("--value-unit", metavar="TEXT", help="is written on values; default: if on every one")
    add("--round-floats", action="store_true", help=SUPPRESS)  # always so; messages may name it
    _file_options(parser.add_argument_group("how the file is saved").add_argument, "")


def add_new_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    formats = "CSV, TSV, Excel, SPSS, Stata or SAS"
    add("--data", dest="file", action="append", required=True, metavar="FILE", help=formats)
    _many(
        add, "--baseline", "COL", "its column or, with --wave, a label of its wave", required=True
    )
    _many(add, "--followup", "COL", "likewise", required=True)
    add("--cluster", metavar="COL", help="families, schools: resample these whole")
    _many(add, "--category", "COL", "its numbers are categories", dest="categories")
    add("--later", action="store_true", help="the file or its follow-up does not exist yet")
    about = "It takes each option on how the file is saved, as in --followup-sheet NAME."
    add = parser.add_argument_group("a second file for the follow-up", about).add_argument
    add(
        "--followup-data",
        dest="followup_file",
        action="append",
        metavar="FILE",
        help="joined by id",
    )

    def unlisted(option: str, **more: Any) -> None:
        more["help"] = SUPPRESS
        add(option, **more)

    _file_options(unlisted, "followup-")
    # A plan without this key keeps the unrounded values that it was locked with.
    parser.set_defaults(round_floats=True)


def settings(options: Namespace) -> dict[str, Any]:
    """The keys of `data` that were given, with files as they were typed."""
    found = {key: getattr(options, key, None) for key in Data.__struct_fields__}
    given = {key: value for key, value in found.items() if value is not None and value is not False}
    for key in given.keys() & {"file", "followup_file"}:
        files = given[key] if isinstance(given[key], list) else [given[key]]
        if len(files) > 1:
            raise Refusal(
                "A file's option is given twice. For waves in two files, give the first with "
                "--data and the second with --followup-data."
            )
        given[key] = str(files[0])
    for key in given.keys() & {"baseline", "followup"}:
        given[key] = _single(given[key])
    if pairs := given.get("where"):
        given["where"] = {name: _single([v for n, v in pairs if n == name]) for name, _ in pairs}
    if "columns" in given:
        given["columns"] = dict(given["columns"])
    return given


def for_new_cases(data: Data, options: Namespace) -> Data:
    """A plan's columns and codes, for new cases, whose file may be saved in quite another way."""
    given = settings(options)
    plan = {key: value for key, value in asdict(data).items() if key not in (*READING, *ROWS)}
    for key in given.keys() & {"missing", "keep"}:
        given[key] = [*plan[key], *given[key]]
    for key in given.keys() & {"where", "columns"}:
        given[key] = plan[key] | given[key]
    if data.two_tables or given.keys() & {"baseline", "wave"}:
        plan |= {"followup": "", "followup_file": None}
    return documents.convert(plan | given, Data, "The options")


def _file_options(add: Callable[..., object], prefix: str) -> None:
    add(f"--{prefix}encoding", metavar="NAME", help="default: UTF-8, UTF-16 or cp1252")
    add(f"--{prefix}separator", metavar="CHAR", help="default: comma, semicolon, tab or bar")
    add(f"--{prefix}decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add(f"--{prefix}sheet", metavar="NAME", help="default: the sheet that has the columns")
    add(f"--{prefix}header-row", type=int, metavar="N", help="default: the row of the names")
    add(f"--{prefix}skip-rows", type=int, metavar="N", help="further header rows, under the names")
    unnamed = "whether rows start with a cell that has no column name, as from R"
    add(f"--{prefix}row-names", choices=["true", "false"], help=unnamed)
    rows = {"action": "extend", "type": _rows, "metavar": "N,N"}
    add(f"--{prefix}leave-out", **rows, help="rows of the file that are no case")
    kept = prefix.replace("-", "_") + "keep_rows"
    add(f"--{prefix}keep-row", **rows, dest=kept, help="rows that are cases, though questioned")


def _many(add: Callable[..., object], option: str, metavar: str, about: str, **more: Any) -> None:
    add(option, action="append", metavar=metavar, help=f"{about}; repeatable", **more)


def _single(values: str | list[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else values


def _pair(typed: str) -> tuple[str, str]:
    name, sign, value = typed.partition("=")
    if not sign or not name.strip():
        raise ArgumentTypeError(f"{typed!r} needs a name, an equals sign and a value, as in arm=2")
    return name.strip(), value.strip()


def _rows(typed: str) -> list[int]:
    if not all(part.strip().isdecimal() for part in typed.split(",")):
        raise ArgumentTypeError(f"{typed!r} is not a row's number, nor several, as in 16,17")
    return [int(part) for part in typed.split(",")]
