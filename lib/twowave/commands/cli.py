"""The arguments of each command, and the one place where a failure becomes a message."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from twowave import __version__
from twowave.errors import Refusal

REFUSED, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not fail in a narrow locale
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return import_module(f"twowave.commands.{options.command}").main(options)
    except Refusal as refusal:
        return _stop(str(refusal), REFUSED)
    except BrokenPipeError:  # as in `twowave predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _stop(
            f"{error.filename}: {error.strerror}." if error.filename else str(error), REFUSED
        )
    except KeyboardInterrupt:
        return _stop("interrupted. No file was left half written.", INTERRUPTED)


def _stop(message: str, status: int) -> int:
    print(f"twowave: {message}", file=sys.stderr)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="twowave",
        description="Does a baseline help to forecast its follow-up? Lock a plan, then run it.",
    )
    parser.add_argument("--version", action="version", version=f"twowave {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, arguments in [
        ("new", "write a plan for your own cohort, without showing any outcome", _new),
        ("lock", "pin a plan and its data, or record an amendment", _lock),
        ("run", "carry out locked plans and write their reports", _run),
        ("predict", "give the median and interval for new baselines, as CSV", _predict),
        ("diff", "say what changed in meaning between two folders of results", _diff),
    ]:
        arguments(commands.add_parser(name, help=summary, description=summary, allow_abbrev=False))
    return parser


def _run(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("plans", nargs="*", type=Path, metavar="PLAN.yaml", help="default: the whole study")
    add("--out", type=Path, metavar="DIR", help="default: rendered/ in the checkout or by the plan")
    add("--check", action="store_true", help="write nothing; exit 1 if the reports are stale")
    add("--sensitivity", action="store_true", help="add the exploratory sensitivity page")
    add("--benchmark", type=Path, metavar="PATH", help="recount from a clone or its train.csv")
    add("--seed", type=int, help="another seed: not the locked run, so it needs --out")
    add("--resamples", type=int, help="another number of resamples: likewise")


def _lock(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plans", nargs="+", type=Path, metavar="PLAN.yaml")
    parser.add_argument("--reason", metavar="TEXT", help="why a locked plan or its data changed")


def _diff(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD_DIR")
    parser.add_argument("new", type=Path, metavar="NEW_DIR")
    parser.epilog = "Exits 0 for the same, 1 for different and 2 for an error."


def _predict(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("plan", type=Path, metavar="PLAN.yaml")
    add("file", type=Path, metavar="FILE", help="new cases, with the plan's baseline column")
    add("--forecast", metavar="NAME", help="default: linear, or else the plan's last forecast")
    add("--baseline", metavar="COL", help="the column of baselines, if it has another name here")
    add("--out", type=Path, metavar="FILE", help="default: standard output")
    _reading(parser)


def _new(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="where plan.yaml goes")
    add("--data", type=Path, required=True, metavar="FILE", help="CSV, TSV, Excel, SPSS or Stata")
    add("--baseline", required=True, metavar="COL", help="its column or, with --wave, its wave")
    add("--followup", required=True, metavar="COL", help="likewise")
    add("--id", metavar="COL", help="default: cases are numbered in order")
    add("--cluster", metavar="COL", help="families, schools: resample these whole")
    add("--wave", metavar="COL", help="long layout: the column that names each row's wave")
    add("--value", metavar="COL", help="long layout: the column of measurements")
    add = parser.add_argument_group("the measure").add_argument
    add("--floor", type=float, metavar="X", help="the lowest possible value; default: none")
    add("--ceiling", type=float, metavar="X", help="the highest possible value; default: none")
    add(
        "--scale", choices=["identity", "log"], default="identity", help="log suits skewed measures"
    )
    add("--offset", type=float, default=0.0, metavar="X", help="use log(value + X), to admit zeros")
    add("--unit", default="", metavar="TEXT", help="such as kg")
    add("--title", metavar="TEXT", help="of the report")
    add("--seed", type=int, default=1, help="of the bootstrap; default: 1")
    _reading(parser)


def _reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the file").add_argument
    add("--missing", action="append", default=[], metavar="CODE", help="means missing; repeatable")
    add("--keep", action="append", default=[], type=float, metavar="X", help="is real, not a code")
    add("--encoding", metavar="NAME", help="default: UTF-8, UTF-16 or cp1252")
    add("--separator", metavar="CHAR", help="default: comma, semicolon, tab or bar")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--sheet", metavar="NAME", help="default: the sheet that has the columns")
    add("--header-row", type=int, metavar="N", help="default: the first that names the columns")
    add("--skip-rows", type=int, metavar="N", help="further header rows, under the names")
