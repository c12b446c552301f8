"""Recounting from text, on invented text and a stand-in evaluator."""

import pandas as pd
import pytest

from twowave.errors import Refusal
from twowave.plans import locks
from twowave.study import benchmark, chain

EVALUATOR = """
import pathlib
pathlib.Path(__file__).with_name("loaded").touch()
def tokenize(text): return text.lower().split()
def line_count(text): return text.count("\\n") + 1
if __name__ == "__main__": raise SystemExit
"""


@pytest.fixture
def clone(tmp_path):
    texts = ["one two\nTwo", "a b c d", "x", "p q\nr\ns t", "so so"]
    for name in (chain.TRAIN, chain.EVALUATOR, chain.COUNTS):
        (tmp_path / name).parent.mkdir(parents=True)
    cases = pd.DataFrame({"id": list("abcde"), "tst_2024": texts, "tst_2025": texts[::-1]})
    cases.to_csv(tmp_path / chain.TRAIN, index=False)
    (tmp_path / chain.EVALUATOR).write_text(EVALUATOR)
    for name, text in benchmark.tables(benchmark.count(tmp_path / chain.TRAIN)).items():
        (tmp_path / name).write_text(text)
    return tmp_path


def hashes(clone):
    found = {name: locks.file_sha256(clone / name) for name in (chain.TRAIN, chain.EVALUATOR)}
    return found | {chain.COMMIT: "abc"}


def test_words_and_lines():
    assert benchmark.tokenize("I'm Straße, rock’n’roll 'x' a_b-2") == [
        *["i'm", "strasse", "rock’n’roll", "x", "a_b", "2"]
    ]
    assert benchmark.line_count("a\r\n \t\n\nb\u2028c") == 3


@pytest.mark.parametrize(
    ("path", "statuses"), [(".", ["passed", "passed"]), (chain.TRAIN, ["passed", "not run"])]
)
def test_a_clone_or_its_training_file(clone, path, statuses):
    assert [c.status for c in benchmark.verify(clone / path, clone, hashes(clone))] == statuses
    assert (clone / "scripts/loaded").exists() == (path == ".")


def test_a_changed_evaluator_is_never_loaded(clone):
    expected = hashes(clone)
    (clone / chain.EVALUATOR).write_text(EVALUATOR + "\n")
    with pytest.raises(Refusal, match=r"evaluate_predictions\.py has changed"):
        benchmark.verify(clone, clone, expected)
    assert not (clone / "scripts/loaded").exists()


def test_an_evaluator_that_disagrees(clone):
    (clone / chain.EVALUATOR).write_text(EVALUATOR.replace(".lower()", ""))
    with pytest.raises(Refusal, match=r"holds a,3,2,2,2, but counting with .* gives a,3,3,2,2"):
        benchmark.verify(clone, clone, hashes(clone))


@pytest.mark.parametrize("table", [chain.COUNTS, chain.INHERITED])
def test_a_table_that_the_text_does_not_give(clone, table):
    (clone / table).write_text((clone / table).read_text() + "extra\n")
    with pytest.raises(Refusal, match=f"{table} holds extra, but recounting"):
        benchmark.verify(clone, clone, hashes(clone))
