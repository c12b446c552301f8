"""The statement that `lock` writes for a registry."""

import shutil

import mistune
import pytest
from bs4 import BeautifulSoup

from support import ROOT, edit, locked, new, people, twowave
from twowave import __version__
from twowave.plans import locks

TABLE = people(40).assign(site=list("abcdefgh") * 5)
WAITING = TABLE.assign(post=None)
BOTH = pytest.mark.parametrize("name", locks.STATEMENTS)


def page(plan):
    return BeautifulSoup(plan.with_name("statement.html").read_text("utf-8"), "html.parser").main


def prose(plan):
    return page(plan).text.partition("The plan's text\n")[0]


def test_the_statement_stands_alone(tmp_path):
    plan = locked(tmp_path, WAITING, "--margin", "0.07")
    lock, text = locks.load(plan, locks.Lock), prose(plan)
    for part in [
        "continuous ranked probability score",
        "Each case is held out in turn",
        "A difference above zero favours linear, and one below zero favours raw",
        "Wholly above zero. In this cohort, the linear forecast does better",
        "Wholly below zero. In this cohort, the raw forecast does better",
        "Includes zero. This analysis cannot tell",
        "smallest gain that matters, is 7%",
        "refitted in each resample",
        f"twowave {__version__}",
        f"after its last line: {lock.plan_sha256}",
        f"data.csv, as it stood at this lock: {locks.file_sha256(tmp_path / 'data.csv')}",
    ]:
        assert part in text
    assert locks.sha256(page(plan).pre.text) == lock.plan_sha256


@pytest.mark.parametrize(
    ("old", "now", "said", "unsaid"),
    [
        ("interval: refitted", "interval: percentile", "ends are percentiles", "widened"),
        ("interval: refitted", "interval: widened", "bootstrap-t", "refitted in each"),
        ("seed: 1", "seed: 1\nfolds: 4", "clusters (site) are dealt at random into 4", "in turn"),
        ("hold_out: cluster", "hold_out: case", "of its own cluster may", "Each cluster"),
        (
            "linear, score: crps, role: p",
            "ordinal, role: p",
            "likelihood ratio",
            "in each resample",
        ),
        ("seed: 1", "seed: 1\nvalidation: {file: b.csv, later: true}", "fitted once", "held out"),
    ],
)
def test_the_method_is_that_of_the_plan(tmp_path, old, now, said, unsaid):
    WAITING.to_csv(tmp_path / "data.csv", index=False)
    assert new(tmp_path / "trial", tmp_path / "data.csv", "--id", "id", "--cluster", "site") == 0
    plan = tmp_path / "trial/plan.yaml"
    if "  - ordinal" not in plan.read_text("utf-8"):
        edit(plan, "  - raw", "  - ordinal\n  - raw")
    edit(plan, old, now)
    assert twowave("lock", plan) == 0
    assert said in prose(plan) and unsaid not in prose(plan)
    assert "whole clusters (site), which are taken to be independent" in prose(plan)


def test_users_text_stays_text_in_both_forms(tmp_path):
    odd = "<b>x</b> *y* _z_ $a$ [l](m) `c` ``` ~~s~~ &amp; \\(q\\) https://e.org www.e.org | #"
    options = "--title", odd, "--unit", odd, "--covariate", odd
    plan = locked(tmp_path, WAITING.assign(**{odd: range(40)}), *options)
    edit(plan, "seed: 1", "seed: 1\n# ````\n# ~~~~\n#\t</pre>")
    edit(plan, "limits:", "limits:\n  - |-\n    # one\n\n    ```\n    - two\n")
    assert twowave("lock", plan, "--reason", odd) == 0
    plugins = ["math", "url", "strikethrough", "table"]
    ours = {"h1", "h2", "p", "ul", "li", "strong", "em", "code", "pre"}
    lenient = mistune.create_markdown(escape=False, plugins=plugins)
    source = plan.with_name("statement.md").read_text("utf-8")
    for shown in (page(plan), BeautifulSoup(lenient(source), "html.parser")):
        assert {tag.name for tag in shown(True)} == ours
        assert [heading.text for heading in shown("h1")] == [odd]
        assert f"reason: “{odd}”" in shown.text and f"allows for {odd}" in shown.text
        assert shown.pre.text == plan.read_text("utf-8")


def test_a_changed_contrast_is_told_in_words(tmp_path):
    plan = locked(tmp_path, WAITING)
    edit(plan, "first: raw, second: linear, score: crps", "first: linear, second: raw, score: crps")
    edit(
        plan, "contrasts:", "contrasts:\n  - {first: additive, second: raw, score: interval_score}"
    )
    assert twowave("lock", plan, "--reason", "A slip") == 0
    told = next(p.text for p in page(plan)("p") if "A slip" in p.text)
    assert "primary contrast" in told and "CRPS" in told and "interval score" in told
    assert not {*'[]"_'} & {*told}


@BOTH
@pytest.mark.parametrize("edited", [False, True])
def test_a_users_own_file_is_kept_and_nothing_is_written(tmp_path, capsys, name, edited):
    plan = locked(tmp_path, WAITING)
    own = plan.with_name(name)
    own.write_text(own.read_text("utf-8") + "Mine" if edited else "Mine", "utf-8")
    edit(plan, "seed: 1", "seed: 2")
    before = {path: path.read_bytes() for path in plan.parent.iterdir()}
    assert twowave("lock", plan, "--reason", "Why") == 2 and name in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in plan.parent.iterdir()}


@BOTH
@pytest.mark.parametrize("end", ["", "\n"])
def test_either_form_alone_shows_what_a_lost_lock_held(tmp_path, capsys, name, end):
    WAITING.to_csv(tmp_path / "data.csv", index=False)
    assert new(tmp_path / "trial", tmp_path / "data.csv", "--id", "id") == 0
    plan = tmp_path / "trial/plan.yaml"
    plan.write_text(plan.read_text("utf-8").rstrip() + end, "utf-8")
    assert twowave("lock", plan) == 0
    first = locks.plan_sha256(plan)
    for other in {"lock.yaml", locks.PRIVATE, *locks.STATEMENTS} - {name}:
        plan.with_name(other).unlink()
    edit(plan, "seed: 1", "seed: 2")
    assert twowave("lock", plan) == 2 and "whose lock is gone" in capsys.readouterr().err
    assert twowave("lock", plan, "--reason", "Lost it") == 0
    (amendment,) = locks.load(plan, locks.Lock).amendments
    assert (amendment.before, amendment.changes) == (first, [locks.Change("seed", "1", "2")])


def test_check_holds_the_markdown_to_the_lock_after_the_outcomes_came(tmp_path, capsys):
    plan = locked(tmp_path, WAITING)
    TABLE.to_csv(tmp_path / "data.csv", index=False)
    assert twowave("lock", plan) == 0
    (tmp_path / "data.csv").unlink()  # so that nothing is run
    for status in ("agrees", "DIFFERS"):
        twowave("check", plan)
        assert f"{status:<14} {plan.with_name('statement.md')}" in capsys.readouterr().out
        edit(plan.with_name("statement.md"), "lower is better", "lower is better or so")


def test_check_leaves_a_users_own_markdown_in_an_older_folder_alone(tmp_path, capsys):
    folder = shutil.copytree(ROOT / "tests/releases/0.2.0/waiting", tmp_path / "old")
    (folder / "statement.md").write_text("My own notes", "utf-8")
    twowave("check", folder)
    said = capsys.readouterr().out
    assert f"{'agrees':<14} {folder / 'statement.html'}" in said and "statement.md" not in said
