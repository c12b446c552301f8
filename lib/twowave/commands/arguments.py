"""What can be typed after `twowave`. An option on how to read a file is a key of `data`."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from twowave import __version__
from twowave.errors import Refusal
from twowave.plans.data import PER_FILE, ROWS, Data, option


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="twowave",
        description="Does a baseline help to forecast its follow-up? Lock a plan, then run it.",
    )
    top.add_argument("--version", action="version", version=f"twowave {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    trust: dict[str, Any] = {"action": "store_true", "help": "let a plan's own notebook run"}

    def command(name: str, summary: str, epilog: str | None = None) -> Callable[..., object]:
        said: dict[str, Any] = {"help": summary, "description": summary, "epilog": epilog}
        return commands.add_parser(name, allow_abbrev=False, **said).add_argument

    command("new", "write a plan for your own cohort, without showing any outcome")
    _add_new(commands.choices["new"])

    add = command("lock", "pin a plan and its data, attach outcomes, or record an amendment")
    add("plans", nargs="+", type=Path, metavar="PLAN.yaml")
    add("--reason", metavar="TEXT", help="why a locked plan or its data changed")
    add("--out", type=Path, metavar="DIR", help="where its earlier result is, if not in rendered/")
    add("--trust", **trust)

    add = command("run", "carry out locked plans and write their reports")
    add("plans", nargs="*", type=Path, metavar="PLAN.yaml", help="default: the whole study")
    add("--out", type=Path, metavar="DIR", help="default: rendered/ in the checkout or by the plan")
    add("--check", action="store_true", help="write nothing; exit 1 if the reports are stale")
    add("--sensitivity", action="store_true", help="add the exploratory sensitivity page")
    add("--benchmark", type=Path, metavar="PATH", help="recount from a clone or its train.csv")
    add("--seed", type=int, help="another seed: not the locked run, so it needs --out")
    add("--resamples", type=int, help="another number of resamples: likewise")
    add("--trust", **trust)

    add = command("predict", "give the median and interval for new baselines, as CSV")
    add("plan", type=Path, metavar="PLAN.yaml")
    add("file", type=Path, metavar="FILE", help="new cases, with the plan's baseline column")
    add("--forecast", metavar="NAME", help="default: the plan's `predict`, or else linear")
    add("--baseline", action="append", metavar="COL", help="its column or wave, if it differs here")
    add("--above", type=float, metavar="VALUE", help="add p_above, the chance of exceeding it")
    add("--extrapolate", action="store_true", help="values far outside the cohort's are meant")
    add("--out", type=Path, metavar="FILE", help="default: standard output")
    add("--trust", **trust)
    _add_reading(commands.choices["predict"])

    add = command("size", "say how many cases a study needs, from a pilot or an assumption")
    add("plan", type=Path, metavar="PLAN.yaml")
    add("--correlation", type=float, metavar="R", help="of the two waves, in place of a pilot")
    add("--dropout", type=float, metavar="SHARE", help="such as 0.2; default: the pilot's")

    exits = "Exits 0 for the same, 1 for different and 2 for an error."
    add = command("diff", "say what changed in meaning between two folders of results", exits)
    add("old", type=Path, metavar="OLD_DIR")
    add("new", type=Path, metavar="NEW_DIR")

    exits = "It changes nothing. Exits 0 if nothing disagrees, and otherwise 1."
    add = command("check", "say, file by file, whether a plan, its data and its pages agree", exits)
    add("plans", nargs="*", type=Path, metavar="DIR", help="or a plan; default: the whole study")
    add("--out", type=Path, metavar="DIR", help="where the results are, if not in rendered/")
    add("--trust", **trust)

    add = command("hash", "print the SHA-256 that a lock would pin for each file")
    add("files", nargs="+", type=Path, metavar="FILE")
    return top


def _add_new(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="where plan.yaml goes")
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
    add = parser.add_argument_group("the forecasts").add_argument
    _many(add, "covariates", "COL", "allow for it", default=[])
    add("--margin", type=float, metavar="SHARE", help="the smallest gain that matters, as in 0.05")
    add("--by", metavar="COL", action="append", help="fit a line for each group, such as an arm")
    add("--notebook", action="store_true", help="copy the report's notebook to DIR, to edit")
    add = parser.add_argument_group("the measure").add_argument
    kinds = "ordinal suits yes/no answers, scales and counts; default: as the data look"
    add("--measure", choices=["ordinal", "continuous"], help=kinds)
    add("--floor", type=float, metavar="X", help="the lowest possible value; default: none")
    add("--ceiling", type=float, metavar="X", help="the highest possible value; default: none")
    add("--scale", choices=["identity", "log"], default="identity", help="log suits skewed data")
    add("--offset", type=float, default=0.0, metavar="X", help="use log(value + X), to admit zeros")
    add("--unit", default="", metavar="TEXT", help="such as kg")
    add("--title", metavar="TEXT", help="of the report")
    add("--seed", type=int, default=1, help="of the bootstrap; default: 1")
    _add_reading(parser)


def _add_reading(parser: ArgumentParser) -> None:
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
