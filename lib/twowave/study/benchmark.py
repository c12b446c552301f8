"""Recounting the study's tables from the benchmark's training text."""

import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

import pandas as pd

from twowave.errors import Refusal
from twowave.plans import locks
from twowave.results.result import Check
from twowave.study import chain, layouts, source_form, words
from twowave.study.chain import EVALUATOR, TRAIN


def count(
    train: Path,
    tokenize: words.Tokenize = words.tokenize,
    line_count: words.LineCount = words.line_count,
) -> pd.DataFrame:
    cases = pd.read_csv(train, usecols=["id", "tst_2024", "tst_2025"], dtype=str, na_filter=False)
    earlier = [tokenize(text) for text in cases["tst_2024"]]
    return pd.DataFrame(
        {
            "id": cases["id"],
            "source_word_count": [len(tokens) for tokens in earlier],
            "source_distinct_word_count": [len(set(tokens)) for tokens in earlier],
            "source_line_count": [line_count(text) for text in cases["tst_2024"]],
            "observed_word_count": [len(tokenize(text)) for text in cases["tst_2025"]],
        }
    )


def tables(counts: pd.DataFrame) -> dict[str, str]:
    """The text of the two tables that the project ships."""
    inherited = source_form.inherited_audit(counts)
    return {chain.COUNTS: layouts.dumps(counts), chain.INHERITED: layouts.dumps(inherited)}


def verify(benchmark: Path | None, root: Path, originals: Mapping[str, str]) -> list[Check]:
    """Require the text to give the shipped tables, by our counter and by the benchmark's own."""
    counted = evaluated = False
    if benchmark is not None:
        train, evaluator = chain.benchmark_files(benchmark, originals)
        _require_same(count(train), root, f"recounting {train}")
        counted = True
        if evaluator:
            module = _load(evaluator, originals[EVALUATOR])
            theirs = count(train, module.tokenize, module.line_count)
            _require_same(theirs, root, f"counting with {evaluator}")
            evaluated = True
    return [
        Check.of(
            counted,
            "The benchmark's training file has its hash, and its text gives both tables",
            originals[TRAIN],
            unless="needs --benchmark",
        ),
        Check.of(
            evaluated,
            "The benchmark's evaluator has its hash, and gives the same counts",
            originals[EVALUATOR],
            unless="needs --benchmark with a clone of the benchmark",
        ),
    ]


def _require_same(counts: pd.DataFrame, root: Path, how: str) -> None:
    for name, text in tables(counts).items():
        shipped = (root / name).read_text("utf-8").splitlines()
        for ours, theirs in zip(
            [*shipped, "nothing"], [*text.splitlines(), "nothing"], strict=False
        ):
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
