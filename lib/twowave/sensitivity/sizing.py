"""How many cases would a new study need? Draw studies from a cohort, and apply the plan's rule.

Power at size n is taken to be Φ((h + z) √(n / N) - h), where N gives the target, z is the target's
normal score, and h is the rule's hurdle. Each round of studies updates a belief about N and h, and
the next round is drawn near the best guess for N.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, softmax

from twowave.cohorts.cohort import Cohort
from twowave.core import Cases, Comparison, Contrasts, Evaluation, Forecast, Pair, Rule, Stored
from twowave.core.arguments import Floats, Indices
from twowave.errors import Refusal
from twowave.limits import MIN_CASES, MIN_CLUSTERS
from twowave.progress import progress
from twowave.sensitivity import samples

TARGET, MOST = 0.8, 1_000_000
ROUND, ROUNDS = 10, (3, 20)
WORK, FITS = 70_000, 200  # of a search, and of a study's fits, both counted in cases drawn
LARGEST = (2000, 20_000)  # cases in a study, which within these is at most the cohort's size
TAIL_RESAMPLES = 10  # that lie outside a study's interval


class Studies:
    """New studies like a cohort: its cases, or its whole clusters, drawn with replacement.

    A case then has copies in its own fold, so a large study finds the `gain` that the forecasts
    show on the cases they were fitted to. That is as much too high as `held_out` is too low. A
    forecast with no `model` might learn a copy by heart, so such a pair keeps the scores it has.
    """

    def __init__(self, evaluation: Evaluation, pair: Pair, rule: Rule) -> None:
        self.evaluation, self.work, cases = evaluation, 0, evaluation.cases
        resamples = round(TAIL_RESAMPLES / (1 - rule.confidence))
        self.rule = replace(rule, resamples=min(resamples, rule.resamples))
        self.random, self.sizes = samples.generator(rule.seed, 7), np.bincount(cases.units)
        self.fewest = max(math.ceil(MIN_CASES / self.sizes.mean()), MIN_CLUSTERS)
        self.by_unit = np.argsort(cases.units, kind="stable")
        folds = cases.rows if cases.folds is None else cases.folds
        self.held_whole = len(np.unique(folds * len(self.sizes) + cases.units)) == len(self.sizes)

        own = {forecast: evaluation.prepared(forecast)[0] for forecast in pair.both}
        self.refits = evaluation.fitted_to is None and all(f.model(own[f]) for f in own)
        self.quick = not self.refits or all(map(evaluation.refit, own))
        used = {name: cases.columns[name] for each in own.values() for name in each.columns}
        self.cases = replace(cases, columns=used if self.refits else {})

        seen = replace(evaluation, fitted_to=replace(cases, shifted=True))
        self.gain = pair.differences(seen if self.refits else evaluation).mean()
        self.pair = pair if self.gain >= 0 else Pair(pair.second, pair.first, pair.score)
        differences = self.pair.differences(evaluation)
        self.gain, self.held_out = abs(self.gain), differences.mean()
        self.excess = np.bincount(cases.units, differences - self.held_out)

    def compare(self, drawn: Indices) -> Comparison | None:
        """The contrast in a study of those units. None if it is too small for the plan."""
        cases = self._cases(drawn)
        self.work += int(self.sizes[drawn].sum()) + (FITS if self.quick else 2 * FITS)
        if len(cases) < MIN_CASES or cases.units.max() + 1 < MIN_CLUSTERS:
            return None
        first, second = (f if self.refits else self._kept(f, cases.rows) for f in self.pair.both)
        study = replace(self.evaluation, cases=replace(cases, rows=np.arange(len(cases))))
        pair, rule = Pair(first, second, self.pair.score), replace(self.rule, seed=cases.seed)
        try:
            found = Contrasts(study, [pair], rule)
            if not self.quick:  # every fold is fitted again for each wild case
                self.work += 2 * FITS * len(found.influences[pair].wild())
            return found.at()[0]
        except Refusal:
            return None

    def wins(self, units: int) -> int:
        """In one round. Its kth study is the kth most favourable of a set, to steady the count."""
        wins = 0
        for rank in range(ROUND):
            drawn = self.random.randint(len(self.sizes), size=(ROUND, units))
            found = self.compare(drawn[self.excess[drawn].sum(axis=1).argsort(kind="stable")[rank]])
            wins += found is not None and found.verdict == "second_better"
        return wins

    def _cases(self, drawn: Indices) -> Cases:
        units = np.repeat(np.arange(len(drawn)), self.sizes[drawn])
        offsets = self.sizes.cumsum()[drawn] - self.sizes[drawn].cumsum()
        rows = self.by_unit[offsets[units] + np.arange(len(units))]
        cases = replace(self.cases.part(rows), shifted=False, seed=self.random.randint(MOST))
        if cases.clusters is not None:
            cases = replace(cases, clusters=units, folds=units if self.held_whole else None)
        if len(cases) > samples.FEW_CASES or cases.folds is not None or not self.quick:
            cases = samples.in_folds(cases)
        # An ordinal fit does without a category that its fold lacks.
        return cases if all(f.discrete for f in self.pair.both) else samples.fittable(cases)

    def _kept(self, forecast: Forecast, rows: Indices) -> Stored:
        table = {name: scores[rows] for name, scores in self.evaluation.table(forecast).items()}
        return Stored(forecast.name, forecast.description, table)


def size(studies: Studies, dropout: float = 0, effort: int = 1) -> dict[str, Any]:
    """In cases or clusters, to two figures. None stands for no size within reason."""
    pilot, z = len(studies.sizes), ndtri((1 + studies.rule.confidence) / 2)
    found, error, hurdle, count = _search(studies, z, effort)
    honest = np.clip((1 + studies.held_out / studies.gain) / 2, 0, 1) if studies.gain else 0
    # The pilot's evidence, in standard errors, grows as the root of the size. Its own error is 1,
    # and more for an estimated spread and for the search.
    enough = z + ndtri(TARGET)
    evidence = enough * np.sqrt(honest * pilot / found)
    reach = z * np.sqrt(1 + evidence**2 / pilot + (evidence * error / 2) ** 2)
    sizes = pilot * (enough / np.maximum([evidence + reach, evidence, evidence - reach], 1e-9)) ** 2
    low, needed, high = map(_rounded, np.maximum(sizes, studies.fewest))
    cases = needed and round(needed * studies.sizes.mean())
    around = np.geomspace(1 / 4, 4, 9) * (needed or low or pilot)
    ends = {"low": high, "power": needed, "high": low}
    return {
        "leader": studies.pair.second.name,
        "interval": studies.rule.interval,
        "units_needed": needed,
        "units_low": low if studies.gain else None,
        "units_high": high,
        "cases_needed": cases,
        "dropout": dropout,
        "cases_to_enrol": cases and math.ceil(round(cases / (1 - dropout), 6)),
        "studies": count,
        "refitted": studies.refits,
        "curve": [
            {"units": n} | {k: float(_power(n, end or np.inf, hurdle)) for k, end in ends.items()}
            for n in sorted({max(round(n), studies.fewest) for n in around})
        ],
    }


def dropout(cohort: Cohort) -> float:
    """Of those with a baseline, the share who could not be analysed."""
    lost = cohort.flow.no_followup + cohort.flow.no_covariate
    return lost / (lost + len(cohort))


def _search(studies: Studies, z: float, effort: int) -> tuple[float, float, float, int]:
    """N, the standard error of its logarithm, h, and how many studies were drawn."""
    pilot, width = len(studies.sizes), studies.sizes.mean()
    error = np.linalg.norm(studies.excess) / len(studies.cases)
    rough = pilot * (z * error / studies.gain) ** 2 if studies.gain else MOST
    guess = np.log(np.clip(rough, 2 * studies.fewest, MOST))
    logs = np.linspace(np.log(studies.fewest / 2), np.log(10 * MOST), 800)[:, None]
    hurdles = z * np.geomspace(0.7, 5, 25)
    belief = -((logs - guess) ** 2) / 2 - (np.log(hurdles / (1.25 * z)) / 0.4) ** 2 / 2
    largest = max(np.clip(pilot * width, *LARGEST) / width, 2 * studies.fewest)
    with progress(total=WORK * effort, desc="Sample size") as bar:
        for turn in range(1, ROUNDS[1] * effort + 1):
            beside = 1.15 if turn % 2 else 0.75  # two sizes show how steeply power rises
            units = round(np.clip(np.exp(guess) * beside, studies.fewest, largest))
            wins, chance = studies.wins(units), _power(units, np.exp(logs), hurdles)
            chance = chance.clip(0.01, 0.99)
            belief += wins * np.log(chance) + (ROUND - wins) * np.log1p(-chance)
            weights = softmax(belief)
            guess = np.sum(weights * logs)
            bar.update(min(studies.work, WORK * effort) - bar.n)
            if studies.work >= WORK * effort and turn >= ROUNDS[0]:
                break
    spread = np.sqrt(np.sum(weights * (logs - guess) ** 2))
    return np.exp(guess), spread, np.sum(weights * hurdles), turn * ROUND


def _power(units: int, needed: Any, hurdle: Any) -> Floats:
    return ndtr((hurdle + ndtri(TARGET)) * np.sqrt(units / needed) - hurdle)


def _rounded(units: float) -> int | None:
    return math.ceil(float(f"{units:.2g}")) if units < MOST else None
