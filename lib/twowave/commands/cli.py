"""The arguments of each command, and the one place where a failure becomes a message."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from twowave import __version__
from twowave.commands import file_options
from twowave.errors import Refusal, refusing_os_errors
from twowave.plans import code, locks
from twowave.results.publishing import STOPS

REFUSED, INTERRUPTED = 2, 130


def console() -> int:
    """`main` as a program, whose process is its own to set up."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not fail in a narrow locale
    for number in STOPS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, signal.default_int_handler)
    # Where JupyterLab is installed, nbformat would spend 0.7 s on this optional parser.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(100_000)  # a fifth of a start is otherwise spent looking for cycles
    return main()


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        with refusing_os_errors():
            if options.command == "hash":
                return _hash(options.files)
            return import_module(f"twowave.commands.{options.command}").main(options)
    except Refusal as refusal:
        return _stop(str(refusal), REFUSED)
    except BrokenPipeError:  # as in `twowave predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return _stop("interrupted. No file was left half written.", INTERRUPTED)


def _hash(files: Sequence[Path]) -> int:
    by_suffix = {".py": code.sha256, ".ipynb": code.sha256, ".yaml": locks.plan_sha256}
    for path in files:
        print(f"{by_suffix.get(path.suffix, locks.file_sha256)(path)}  {path.as_posix()}")
    return 0


def _stop(message: str, status: int) -> int:
    with suppress(OSError):  # the terminal may be gone
        print(f"twowave: {message}", file=sys.stderr)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="twowave",
        description="Does a baseline help to forecast its follow-up? Lock a plan, then run it.",
    )
    parser.add_argument("--version", action="version", version=f"twowave {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    trust: dict[str, Any] = {"action": "store_true", "help": "let a plan's own notebook run"}

    def command(name: str, summary: str, epilog: str | None = None) -> Callable[..., object]:
        said: dict[str, Any] = {"help": summary, "description": summary, "epilog": epilog}
        return commands.add_parser(name, allow_abbrev=False, **said).add_argument

    command("new", "write a plan for your own cohort, without showing any outcome")
    _add_new_options(commands.choices["new"])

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
    file_options.add_options(commands.choices["predict"])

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
    return parser


def _add_new_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where plan.yaml goes")
    file_options.add_new_options(parser)
    add = parser.add_argument_group("the forecasts").add_argument
    repeated: dict[str, Any] = {"action": "append", "default": [], "dest": "covariates"}
    add("--covariate", **repeated, metavar="COL", help="allow for it; repeatable")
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
    file_options.add_options(parser)
