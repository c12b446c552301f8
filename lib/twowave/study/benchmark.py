"""Recounting the study's tables from the benchmark's training text."""

import re
import sys
from collections.abc import Callable, Mapping
from itertools import zip_longest
from pathlib import Path
from types import ModuleType

import pandas as pd

from twowave.errors import Refusal
from twowave.plans import locks
from twowave.results.result import Check
from twowave.study import chain, inputs, layouts

_WORD = re.compile(r"\w+(?:['\u2019]\w+)*")


def tokenize(text: str) -> list[str]:
    """Case-folded runs of word characters; an apostrophe between two runs joins them."""
    return _WORD.findall(text.casefold())


def line_count(text: str) -> int:
    return sum(1 for line in text.splitlines() if line.strip())


def count(train: Path, words: Callable = tokenize, lines: Callable = line_count) -> pd.DataFrame:
    cases = pd.read_csv(train, usecols=["id", "tst_2024", "tst_2025"], dtype=str, na_filter=False)
    earlier = [words(text) for text in cases["tst_2024"]]
    return pd.DataFrame(
        {
            "id": cases["id"],
            "source_word_count": [len(tokens) for tokens in earlier],
            "source_distinct_word_count": [len(set(tokens)) for tokens in earlier],
            "source_line_count": [lines(text) for text in cases["tst_2024"]],
            "observed_word_count": [len(words(text)) for text in cases["tst_2025"]],
        }
    )


def tables(counts: pd.DataFrame) -> dict[str, str]:
    """The text of the two tables that the project ships."""
    inherited = inputs.inherited_audit(counts)
    return {chain.COUNTS: layouts.dumps(counts), chain.INHERITED: layouts.dumps(inherited)}


def verify(benchmark: Path | None, root: Path, originals: Mapping[str, str]) -> list[Check]:
    """Require the text to give the shipped tables, by our counter and by the benchmark's own."""
    train, evaluator = chain.benchmark_files(benchmark, originals) if benchmark else (None, None)
    if train:
        _require_same(count(train), root, f"recounting {train}")
    if train and evaluator:
        module = _load(evaluator, originals[chain.EVALUATOR])
        theirs = count(train, module.tokenize, module.line_count)
        _require_same(theirs, root, f"counting with {evaluator}")
    counted = "The benchmark's training file has its hash, and its text gives both tables"
    agrees = "The benchmark's evaluator has its hash, and gives the same counts"
    no_clone = "needs --benchmark with a clone of the benchmark"
    return [
        Check.of(bool(train), counted, originals[chain.TRAIN], unless="needs --benchmark"),
        Check.of(bool(evaluator), agrees, originals[chain.EVALUATOR], unless=no_clone),
    ]


def _require_same(counts: pd.DataFrame, root: Path, how: str) -> None:
    for name, text in tables(counts).items():
        shipped = (root / name).read_text("utf-8").splitlines()
        for ours, theirs in zip_longest(shipped, text.splitlines(), fillvalue="nothing"):
            if ours != theirs:
                raise Refusal(f"{root / name} holds {ours}, but {how} gives {theirs}.")


def _load(path: Path, expected: str) -> ModuleType:
    """Run the very bytes that were hashed, so that the file cannot change in between."""
    source = path.read_bytes()
    locks.require(path, locks.sha256(source), expected, "It was not loaded.")
    module = ModuleType("benchmark_evaluator")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up by name
    exec(compile(source, str(path), "exec"), module.__dict__)
    return module
