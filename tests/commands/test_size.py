import re

import numpy as np
import pytest

from support import edit, locked, new, people, twowave
from twowave.sensitivity import assumed, sizing


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(sizing, "ROUNDS", (1, 2))
    monkeypatch.setattr(assumed, "CASES", 5000)


@pytest.fixture
def size(capsys):
    def said(plan, *options, status=0):
        capsys.readouterr()
        assert twowave("size", plan, *options) == status
        return "".join(capsys.readouterr())

    return said


def later(path, *options):
    assert new(path / "trial", path / "absent.csv", "--later", "--id", "id", *options) == 0
    return path / "trial/plan.yaml"


def ordinal(plan):
    edit(plan, "forecasts:\n", "forecasts:\n  - {name: weighted, kind: ordinal}\n")
    text = re.sub(
        r"second: \w+(, score: crps, role: primary)", r"second: weighted\1", plan.read_text()
    )
    plan.write_text(text)
    return plan


def test_a_size_before_any_data(tmp_path, size):
    plan = later(tmp_path)
    said = size(plan, "--correlation", 0.3, "--dropout", 0.2)
    cases = int(said.split()[0])
    assert 140 <= cases <= 210 and f"enrol {np.ceil(cases / 0.8):.0f}." in said
    assert "normal waves with a correlation of 0.3" in said and "refitted" in said
    assert "--correlation" in size(plan, status=2)


def test_clusters_are_counted(tmp_path, size):
    said = size(later(tmp_path, "--cluster", "school"), "--correlation", -0.6).split()
    assert int(said[0]) == 10 * int(said[5]) and said[6] == "clusters,"


@pytest.mark.parametrize(
    ("bounds", "assumption"),
    [
        (["--floor", 0, "--ceiling", 1], "take 2 equally likely"),
        (["--floor", 0], "geometric counts"),
    ],
)
def test_an_ordinal_plan_states_its_distribution(tmp_path, size, monkeypatch, bounds, assumption):
    monkeypatch.setattr(sizing, "ROUNDS", (1, 1))
    assert assumption in size(ordinal(later(tmp_path, *bounds)), "--correlation", 0.5)


def test_an_assumption_uses_the_baselines_and_no_follow_up(tmp_path, size, monkeypatch):
    monkeypatch.setattr(sizing, "ROUNDS", (1, 1))
    table = people(80).assign(pre=lambda t: (t.pre > 55) * 1, post=lambda t: (t.post > 55) * 1)
    plan = ordinal(locked(tmp_path, table))
    said = size(plan, "--correlation", 0.7)
    table.assign(post=1 - table.post).to_csv(tmp_path / "data.csv", index=False)
    assert "as the baselines in the file" in said and size(plan, "--correlation", 0.7) == said


def test_a_pilot_locked_or_not(tmp_path, size):
    table = people(100)
    table.loc[:19, "post"] = np.nan
    plan = locked(tmp_path, table)
    said = size(plan)
    assert said.split()[0].isdigit() and "pilot of 80 cases" in said and "dropout of 20%" in said
    plan.with_name("lock.yaml").unlink()
    assert (
        size(plan)
        == said + "The plan is not locked, and this answer has drawn on its follow-ups.\n"
    )


@pytest.mark.parametrize(
    "option", ["correlation=1", "correlation=0", "correlation=nan", "dropout=20"]
)
def test_a_bad_option_is_named(tmp_path, size, option):
    assert f"--{option.partition('=')[0]} " in size(later(tmp_path), f"--{option}", status=2)
